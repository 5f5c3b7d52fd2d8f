import { type Column, type SQL, sql } from "drizzle-orm";
import { errorCodeOf, LegworkError } from "@/lib/base/errors";
import { formatInstant } from "@/lib/base/units";
import type { KeyedSeriesRow, SeriesRow } from "@/lib/contract/schemas/totals";
import { shown } from "@/lib/contract/schemas/validate";
import { BUCKET_MS, type SeriesBucket } from "@/lib/contract/totals";
import type { Database } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import type { Filter, Scope } from "@/lib/server/filter/filter";
import { type Period, rolledUp } from "@/lib/server/rollups/read";
import { totalsFrom } from "@/lib/server/rollups/totals";
import { QUARTER_MS, type Stretch } from "@/lib/server/rollups/views";
import { dimensionsOf, groupingOf, namedKey } from "./figures";
import { totalsBy } from "./totals";

interface SeriesOptions {
  bucket: SeriesBucket;
  tz: string;
  /** Also return the buckets that hold nothing. */
  fill: boolean;
}

const BUCKETS = {
  most: 20_000,
  refusal: "The series would have over 20,000 buckets; choose a longer bucket or a shorter range.",
};
/** Past this, listing the quarter hours takes longer than the rollups save. */
const LONGEST_ROLLED_MS = 2000 * BUCKET_MS.day;
const INVALID_PARAMETER = "22023";

/** Totals over time, by each dispatch's start, oldest first. Hours and days are those of the time zone. */
export function series(db: Database, scope: Scope, options: SeriesOptions): Promise<SeriesRow[]> {
  return inZone(options.tz, async () => {
    const empty = options.fill ? await bucketsIn(db, scope.filter, options) : [];
    const groups = await overTime(db, scope, options, []);
    const byStart = new Map([
      ...empty.map((startMs) => [startMs, totalsFrom([])] as const),
      ...groups.map(({ key, totals }) => [Number(key[0]), totals] as const),
    ]);
    return [...byStart].sort(([a], [b]) => a - b).map(([ms, totals]) => ({ start: formatInstant(ms), ...totals }));
  });
}

/** The same, with a row for each value of `by` in each bucket. */
export function seriesBy(db: Database, scope: Scope, options: SeriesOptions, by: string): Promise<KeyedSeriesRow[]> {
  if (options.fill) throw new LegworkError("invalid", "fill: cannot be used together with by.");
  return inZone(options.tz, async () => {
    const groups = await overTime(db, scope, options, dimensionsOf(by));
    groups.sort((a, b) => Number(a.key[0]) - Number(b.key[0]) || String(a.key).localeCompare(String(b.key)));
    return groups.map(({ key: [startMs, ...key], totals }) => ({
      start: formatInstant(Number(startMs)),
      key: namedKey(by, key),
      ...totals,
    }));
  });
}

/** Each group's key is its bucket's start, and then the values of `by`. */
async function overTime(db: Database, scope: Scope, options: SeriesOptions, by: readonly string[]) {
  const periods = (tx: Database, held: Stretch) => periodsIn(tx, held, options);
  const rolled = options.bucket === "minute" ? null : await rolledUp(db, scope, { by, periods });
  if (rolled) return rolled;
  const { of, values } = groupingOf(by);
  const grouping = { of, values: [startOf(dispatches.startedAt, options), ...values] };
  return totalsBy(db, scope, grouping, by.length === 0 ? BUCKETS : undefined);
}

/** Asks the database where each quarter hour belongs, so that the rollups and the rows agree when clocks change. */
async function periodsIn(tx: Database, { from, to }: Stretch, options: SeriesOptions): Promise<Period[] | null> {
  if (to - from > Math.min(LONGEST_ROLLED_MS, (BUCKETS.most - 2) * BUCKET_MS[options.bucket])) return null;
  const turns = await tx.execute<{ ms: number; start: number }>(sql`
    select ms::float8, start from (
      select ms, start, lag(start) over (order by ms) as previous from (
        select ms, ${startOf(sql`to_timestamp(ms / 1000)`, options)} as start
        from generate_series(${Math.floor(from / QUARTER_MS) * QUARTER_MS}::bigint, ${to - 1}::bigint, ${QUARTER_MS}::bigint) as ms
      ) as quarters
    ) as compared where start is distinct from previous order by ms`);
  return turns.map(({ ms, start }, index) => ({ start, from: Math.max(ms, from), to: turns[index + 1]?.ms ?? to }));
}

async function inZone<Result>(tz: string, query: () => Promise<Result>): Promise<Result> {
  if (!isZone(tz)) throw unknownZone(tz);
  try {
    return await query();
  } catch (error) {
    // The database's list of zones can differ from Node's.
    throw errorCodeOf(error) === INVALID_PARAMETER ? unknownZone(tz) : error;
  }
}

/** The start of the bucket that a time is in, as epoch milliseconds. */
function startOf(time: Column | SQL, { bucket, tz }: SeriesOptions): SQL {
  // Every zone in use is a whole number of quarter hours from UTC.
  const start =
    bucket === "15m"
      ? sql`date_bin('15 minutes', ${time}, 'epoch'::timestamptz)`
      : sql`date_trunc(${bucket}::text, ${time}, ${tz}::text)`;
  return sql`date_part('epoch', ${start}) * 1000`;
}

async function bucketsIn(db: Database, { from, to }: Filter, options: SeriesOptions): Promise<number[]> {
  if (from === null || to === null) throw new LegworkError("invalid", "fill: needs both from and to.");
  const bucketMs = BUCKET_MS[options.bucket];
  if ((to - from) / bucketMs > BUCKETS.most) throw new LegworkError("invalid", BUCKETS.refusal);
  if (from === to) return [];
  // Half a bucket at a time, so that one which a change of clocks has shortened is not stepped over.
  const stepMs = bucketMs / 2;
  const rows = await db.execute<{ start: number }>(sql`
    select distinct ${startOf(sql`to_timestamp(least(ms, ${to - 1}::bigint) / 1000.0)`, options)} as start
    from generate_series(${from}::bigint, ${to + stepMs}::bigint, ${stepMs}::bigint) as ms`);
  return rows.map(({ start }) => start);
}

/** Names only: Postgres would read an offset such as +05:30 with its sign reversed. */
export function isZone(tz: string): boolean {
  try {
    return /^[a-z]/i.test(tz) && Boolean(new Intl.DateTimeFormat("en", { timeZone: tz }));
  } catch {
    return false;
  }
}

function unknownZone(tz: string): LegworkError {
  return new LegworkError("invalid", `tz: expected an IANA time zone such as Asia/Kolkata, got ${shown(tz)}.`);
}
