import { pairs } from "d3-array";
import { type SQL, sql } from "drizzle-orm";
import { wholeNumbers } from "@/lib/server/db/bulk";
import { type Database, preferLookUps } from "@/lib/server/db/database";
import { lockRollups, writeProject } from "@/lib/server/db/locks";
import { parseFilter } from "@/lib/server/filter/filter";
import { QUARTER } from "@/lib/server/rollups/stale";
import { joined, QUARTER_MS, quarterAt } from "@/lib/server/rollups/views";
import * as retries from "./retries";
import * as spend from "./spend";
import { columnsOf, SPANS, type Summary, startedIn, unpacked } from "./summary";
import * as values from "./values";

const SUMMARIES: Summary[] = Object.values({ ...retries, ...spend, ...values });

/** One transaction takes about this many dispatches, or this many quarters, so that it holds up nothing for long. */
const MOST_AT_ONCE = { changes: 10_000, quarters: 400 };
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
    const taken = await tx.execute<{ start: number }>(sql`
      delete from stale_quarters where project_id = ${projectId} and start = any(array(
        select start from (
          select start, sum(changes) over (order by start desc) - changes as changes_before
          from stale_quarters where project_id = ${projectId} and ${isDue(quietMs)}
        ) as due where changes_before < ${MOST_AT_ONCE.changes} order by start desc limit ${MOST_AT_ONCE.quarters}))
      returning start`);
    const quarters = taken.map(({ start }) => start).sort((a, b) => a - b);
    const scope = { projectId, filter: parseFilter({}), only: startedIn(joined(quarters.map(quarterAt))) };
    for (const summary of quarters.length > 0 ? SUMMARIES : []) {
      await store(tx, projectId, summary, quarters, await summary.rows(scope, tx));
    }
    return quarters.length;
  });
}

/** Replaces these quarters' buckets, and then each longer bucket that holds one of them, from its parts. */
async function store(tx: Database, projectId: number, summary: Summary, quarters: number[], rows: SQL): Promise<void> {
  const isOwn = sql`project_id = ${projectId} and name = ${summary.name}`;
  async function replace(span: number, starts: SQL, buckets: SQL) {
    await tx.execute(sql`delete from summaries where ${isOwn} and span = ${span} and start = any(${starts})`);
    await tx.execute(sql`
      insert into summaries (project_id, name, span, start, size, columns)
      select ${projectId}::int, ${summary.name}::text, ${span}::int, * from (${buckets}) as buckets`);
  }

  await replace(1, wholeNumbers(quarters), packed(summary, sql`select ${QUARTER} as start, * from (${rows}) as fresh`));
  for (const [shorter, span] of pairs(SPANS)) {
    const starts = wholeNumbers([...new Set(quarters.map((quarter) => Math.floor(quarter / span) * span))]);
    const merged = sql`
      select start, ${unpacked(summary, Object.keys(columnsOf(summary)))} from parts where whole <= ${MOST_ROWS}`;
    await replace(
      span,
      starts,
      sql`
        with parts as (
          select longer as start, columns, sum(size) over (partition by longer) as whole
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
