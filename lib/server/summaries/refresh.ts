import { pairs } from "d3-array";
import { type SQL, sql } from "drizzle-orm";
import { wholeNumbers } from "@/lib/server/db/bulk";
import { type Database, preferLookUps } from "@/lib/server/db/database";
import { lockRollups, writeProject } from "@/lib/server/db/locks";
import { parseFilter } from "@/lib/server/filter/filter";
import { QUARTER } from "@/lib/server/rollups/stale";
import { joined, QUARTER_MS, quarterAt } from "@/lib/server/rollups/views";
import { CONTENTS, FIRST_WAITS, PROBES, REFUSALS, SUSPECTS, SWITCHES } from "./findings";
import * as retries from "./retries";
import * as spend from "./spend";
import { columnsOf, SPANS, type Summary, startedIn, unpacked } from "./summary";
import * as values from "./values";

const SUMMARIES: Summary[] = [
  CONTENTS,
  PROBES,
  SWITCHES,
  REFUSALS,
  FIRST_WAITS,
  ...Object.values({ ...SUSPECTS, ...retries, ...spend, ...values }),
];

/** One transaction takes about this many dispatches, or this many quarters, so that it holds up nothing for long. */
const MOST_AT_ONCE = { changes: 3000, quarters: 400 };
const MOST_ROWS = 250_000;

/** Over `stale_quarters`: it has been left alone for this long. The present quarter hour would soon change again. */
export function isDue(quietMs: number): SQL {
  return sql`changed_at <= now() - ${quietMs} * interval '1 ms' and start <> ${Math.floor(Date.now() / QUARTER_MS)}`;
}

/** Summarises some of a project's stale quarters, the newest first. Returns how many it took. */
export function summarise(db: Database, projectId: number, quietMs: number): Promise<number> {
  return writeProject(db, projectId, "shared", async (tx) => {
    // A change that lands meanwhile is folded only after this commits, and so marks its quarter again.
    if (!(await lockRollups(tx, projectId))) return 0;
    await preferLookUps(tx);
    // Background work keeps to one core.
    await tx.execute(sql`set local max_parallel_workers_per_gather = 0`);
    const taken = await tx.execute<{ start: number }>(sql`
      delete from stale_quarters where project_id = ${projectId} and start = any(array(
        select start from (
          select start, sum(changes) over (order by start desc) - changes as changes_before
          from stale_quarters where project_id = ${projectId} and ${isDue(quietMs)}
        ) as due where changes_before < ${MOST_AT_ONCE.changes} order by start desc limit ${MOST_AT_ONCE.quarters}))
      returning start`);
    if (taken.length === 0) return 0;
    const quarters = taken.map(({ start }) => start).sort((a, b) => a - b);
    const scope = { projectId, filter: parseFilter({}), only: startedIn(joined(quarters.map(quarterAt))) };
    const whole = await wholeBuckets(tx, projectId, quarters);
    for (const summary of SUMMARIES) {
      await store(tx, projectId, summary, whole, await summary.rows(scope, tx));
    }
    return quarters.length;
  });
}

type Bucket = { span: number; start: number };

/** The buckets that hold these quarters and no stale one. Any other is not read, so it can wait for its last quarter. */
async function wholeBuckets(tx: Database, projectId: number, quarters: readonly number[]): Promise<Bucket[]> {
  return tx.execute<Bucket>(sql`
    select * from (
      select distinct span, floor(quarter::float8 / span)::int * span as start
      from unnest(${wholeNumbers(quarters)}) as quarter, unnest(${wholeNumbers(SPANS)}) as span
    ) as bucket where not exists (
      select from stale_quarters as stale
      where project_id = ${projectId} and stale.start >= bucket.start and stale.start < bucket.start + span)`);
}

/** Replaces these buckets: the quarters from the rows, and then each longer one from its parts. */
async function store(tx: Database, projectId: number, summary: Summary, whole: Bucket[], rows: SQL): Promise<void> {
  const isOwn = sql`project_id = ${projectId} and name = ${summary.name}`;
  const startsOf = (span: number) => whole.filter((bucket) => bucket.span === span).map(({ start }) => start);
  async function replace(span: number, starts: SQL, buckets: SQL) {
    await tx.execute(sql`delete from summaries where ${isOwn} and span = ${span} and start = any(${starts})`);
    await tx.execute(sql`
      insert into summaries (project_id, name, span, start, size, columns)
      select ${projectId}::int, ${summary.name}::text, ${span}::int, * from (${buckets}) as buckets`);
  }

  await replace(
    1,
    wholeNumbers(startsOf(1)),
    packed(summary, sql`select ${QUARTER} as start, * from (${rows}) as fresh`),
  );
  for (const [shorter, span] of pairs(SPANS)) {
    if (startsOf(span).length === 0) return;
    const starts = wholeNumbers(startsOf(span));
    const merged = sql`
      select start, ${unpacked(summary, Object.keys(columnsOf(summary)))} from parts where whole <= ${MOST_ROWS}`;
    await replace(
      span,
      starts,
      sql`
        with parts as (
          select longer as start, columns[:] as columns, sum(size) over (partition by longer) as whole
          from unnest(${starts}) as longer
          join summaries on ${isOwn} and span = ${shorter} and start >= longer and start < longer + ${span}
        )
        ${packed(summary, merged)}
        union all select distinct start, whole, null::text[] from parts where whole > ${MOST_ROWS}`,
    );
  }
}

/** From rows that each have a bucket's `start`, the buckets as they are stored: start, size and columns. */
function packed(summary: Summary, rows: SQL): SQL {
  const keys = ["start", ...Object.keys(summary.keys)].join(", ");
  const merged = [
    ...Object.keys(summary.sums).map((name) => `sum(${name}) as ${name}`),
    ...Object.keys(summary.highest ?? {}).map((name) => `max(${name}) as ${name}`),
  ];
  const arrays = Object.entries(columnsOf(summary)).map(([name, type]) => `array_agg(${name}::${type})::text`);
  return sql`
    select start, count(*), case when count(*) <= ${MOST_ROWS} then array[${sql.raw(arrays.join(", "))}] end
    from (select ${sql.raw([keys, ...merged].join(", "))} from (${rows}) as given group by ${sql.raw(keys)}) as merged
    group by start`;
}
