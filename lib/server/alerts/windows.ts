import { range } from "d3-array";
import { sql } from "drizzle-orm";
import { errorCodeOf, LegworkError } from "@/lib/base/errors";
import { isCalendar, lengthOf, type Threshold } from "@/lib/contract/alerts";
import { shown } from "@/lib/contract/schemas/validate";
import type { Database } from "@/lib/server/db/database";
import { isZone } from "@/lib/server/reads/series";
import type { Stretch } from "@/lib/server/rollups/views";

/** A sliding window is judged this many times within its own length. */
export const STEPS = 4;

/**
 * A rule's windows that end after `fromMs`, oldest first, up to the one that it judges at `nowMs`. They come as `steps`
 * lists, in each of which one window follows another.
 */
export async function windowsSince(db: Database, when: Threshold, fromMs: number, nowMs: number, steps = STEPS) {
  if (isCalendar(when.over)) {
    // A day that has only begun is below any threshold, so `below` judges the last whole one.
    const periods = await calendarPeriods(db, when, nowMs);
    const judged = when.above === undefined ? periods.slice(0, -1) : periods;
    return [judged.filter((period) => period.to > fromMs || period === judged.at(-1))];
  }
  const lengthMs = lengthOf(when);
  return range(steps).map((step) => sideBySide(fromMs, nowMs - Math.round((step * lengthMs) / steps), lengthMs));
}

/** Windows of one length, from the first that ends at or after `fromMs` to the one that ends at `toMs`. */
export function sideBySide(fromMs: number, toMs: number, lengthMs: number): Stretch[] {
  const ends = range(toMs, fromMs - 1, -lengthMs).reverse();
  return ends.map((to) => ({ from: to - lengthMs, to }));
}

const INVALID_PARAMETER = "22023";

/** The day or month that holds `nowMs` in the rule's time zone, after the eight before it. */
export async function calendarPeriods(
  db: Database,
  { over, tz = "UTC" }: Threshold,
  nowMs: number,
): Promise<Stretch[]> {
  const local = sql`date_trunc(${over}::text, to_timestamp(${nowMs / 1000}::float8) at time zone ${tz}::text)`;
  const start = (back: string) =>
    sql`date_part('epoch', (${local} - ${sql.raw(back)} * ${`1 ${over}`}::text::interval) at time zone ${tz}::text) * 1000`;
  const unknown = new LegworkError(
    "invalid",
    `when.tz: expected an IANA time zone such as Asia/Kolkata, got ${shown(tz)}.`,
  );
  // Postgres would also take an abbreviation or an offset, and read IST as Israel's time and UTC+2 with its sign reversed.
  if (tz !== "UTC" && !(tz.includes("/") && isZone(tz))) throw unknown;
  const periods = db.execute<{ from: number; to: number }>(sql`
    select ${start("back")} as from, ${start("(back - 1)")} as to from generate_series(8, 0, -1) as back`);
  return periods.catch((error) => Promise.reject(errorCodeOf(error) === INVALID_PARAMETER ? unknown : error));
}
