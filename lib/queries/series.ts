import { type Column, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { errorCodeOf } from "@/lib/db/errors";
import { dispatches } from "@/lib/db/schema";
import { LegworkError } from "@/lib/errors";
import { shown } from "@/lib/sources/validate";
import { formatInstant } from "@/lib/wire/instant";
import type { KeyedSeriesRow, SeriesBucket, SeriesRow } from "@/lib/wire/totals";
import { groupingBy, namedKey } from "./breakdown";
import type { Filter } from "./filter";
import type { Scope } from "./scope";
import { totalsBy } from "./totals";
import { totalsFrom } from "./totals-from";

export interface SeriesOptions {
  bucket: SeriesBucket;
  tz: string;
  /** Also return the buckets that hold nothing. */
  fill: boolean;
}

const BUCKET_MS: Record<SeriesBucket, number> = { minute: 60_000, "15m": 900_000, hour: 3_600_000, day: 86_400_000 };
const BUCKETS = {
  most: 20_000,
  refusal: "The series would have over 20,000 buckets; choose a longer bucket or a shorter range.",
};
const INVALID_PARAMETER = "22023";

/** Totals over time, by each dispatch's start, oldest first. Hours and days are those of the time zone. */
export function series(db: Database, scope: Scope, options: SeriesOptions): Promise<SeriesRow[]> {
  return inZone(options.tz, async () => {
    const empty = options.fill ? await bucketsIn(db, scope.filter, options) : [];
    const values = [startOf(dispatches.startedAt, options)];
    const groups = await totalsBy(db, scope, { of: "dispatch", values }, BUCKETS);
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
  const { of, values } = groupingBy(by);
  return inZone(options.tz, async () => {
    const groups = await totalsBy(db, scope, { of, values: [startOf(dispatches.startedAt, options), ...values] });
    groups.sort((a, b) => Number(a.key[0]) - Number(b.key[0]) || String(a.key).localeCompare(String(b.key)));
    return groups.map(({ key: [startMs, ...key], totals }) => ({
      start: formatInstant(Number(startMs)),
      key: namedKey(by, key),
      ...totals,
    }));
  });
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
function isZone(tz: string): boolean {
  try {
    return /^[a-z]/i.test(tz) && Boolean(new Intl.DateTimeFormat("en", { timeZone: tz }));
  } catch {
    return false;
  }
}

function unknownZone(tz: string): LegworkError {
  return new LegworkError("invalid", `tz: expected an IANA time zone such as Asia/Kolkata, got ${shown(tz)}.`);
}
