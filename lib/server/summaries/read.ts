import { type SQL, sql } from "drizzle-orm";
import { type Database, readByLookUps } from "@/lib/server/db/database";
import { type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { FOLD_BYTES } from "@/lib/server/rollups/fold";
import { IS_OUR_FORMAT } from "@/lib/server/rollups/format";
import { joined, type Piece, piecesOf, QUARTER_MS, quarterAt } from "@/lib/server/rollups/views";
import { columnsOf, SPANS, type Summary, startedIn, unpacked } from "./summary";

/**
 * A summary's rows, as a subquery. Naming the columns that are needed makes it quicker. So does naming the quarter
 * hours, though rows of others may come too.
 */
export type RowsOf = (summary: Summary, columns?: readonly string[], quarters?: readonly number[]) => Promise<SQL>;

const ALL_TIME = { from: Date.UTC(1000, 0), to: Date.UTC(9999, 0) };
/** With more stretches of stale quarters than this, one scan of the rows is quicker. */
const MOST_STALE = 100;

/**
 * Reads summaries on one snapshot. Stored buckets answer for the time that has not changed since they were made. The
 * rows answer for the rest, and for any filter on more than time.
 */
export function readSummaries<Result>(
  db: Database,
  scope: Scope,
  work: (tx: Database, rowsOf: RowsOf) => Promise<Result>,
): Promise<Result> {
  return readByLookUps(db, async (tx) => {
    const plan = await planFor(tx, scope);
    return work(tx, async (summary, names = Object.keys(columnsOf(summary)), quarters) => {
      const fromRows = async (only: SQL | undefined) =>
        sql`select ${sql.raw(names.join(", "))} from (${await summary.rows({ ...scope, only }, tx)}) as fresh`;
      if (!plan || plan.unkept.includes(summary.name)) return sql`(${await fromRows(scope.only)})`;

      const buckets = plan.pieces.flatMap(({ span, from, to }) => {
        if (span === null) return [];
        const [first, past] = [from / QUARTER_MS, to / QUARTER_MS];
        const named = quarters?.filter((quarter) => quarter >= first && quarter < past);
        return named?.map((quarter) => ({ span: 1, first: quarter, past: quarter + 1 })) ?? { span, first, past };
      });
      // `offset 0` keeps each piece an index look-up, and the slice unpacks a bucket once, and not for each column.
      const stored = sql`
        select ${unpacked(summary, names)}
        from jsonb_to_recordset(${JSON.stringify(buckets)}::text::jsonb) as piece (span int, first int, past int), lateral (
          select columns[:] as columns from summaries where project_id = ${scope.projectId} and name = ${summary.name}
            and span = piece.span and start >= piece.first and start < piece.past offset 0
        ) as stored`;
      const fresh = plan.pieces.filter(({ span }) => span === null);
      return fresh.length === 0 ? sql`(${stored})` : sql`(${stored} union all ${await fromRows(startedIn(fresh))})`;
    });
  });
}

/** One query on one summary's rows. */
export function queryOf<Row extends Record<string, unknown>>(
  db: Database,
  scope: Scope,
  summary: Summary,
  query: (rows: SQL) => SQL,
) {
  return readSummaries(db, scope, async (tx, rowsOf) => tx.execute<Row>(query(await rowsOf(summary))));
}

async function planFor(tx: Database, { projectId, filter, fromRows, only }: Scope) {
  if (fromRows || only || Object.keys(writtenFilter({ ...filter, from: null, to: null })).length > 0) return null;
  const range = { from: filter.from ?? ALL_TIME.from, to: filter.to ?? ALL_TIME.to };
  const [first, last] = [range.from, range.to - 1].map((ms) => Math.floor(ms / QUARTER_MS));
  // A change's facts begin with its dispatch's start.
  const [found] = await tx.execute<{ stale: number[]; unkept: string[] }>(sql`
    select to_jsonb(array(
        select start from (
          select start from stale_quarters where project_id = ${projectId}
          union select floor((one ->> 0)::float8 / ${QUARTER_MS})::int
          from rollup_changes, json_array_elements(facts::json) as one where project_id = ${projectId}
        ) as changed where start between ${first} and ${last} order by start)) as stale,
      to_jsonb(array(
        select distinct name from summaries
        where project_id = ${projectId} and columns is null and start <= ${last} and start + span > ${first})) as unkept
    where ${IS_OUR_FORMAT}
      and (select coalesce(sum(octet_length(facts)), 0) from rollup_changes where project_id = ${projectId}) <= ${FOLD_BYTES}`);
  const stale = found && joined(found.stale.map(quarterAt));
  if (!stale || stale.length > MOST_STALE) return null;

  const pieces: Piece[] = [];
  let from = range.from;
  for (const stretch of stale) {
    pieces.push(...piecesOf({ from, to: stretch.from }, SPANS), { ...stretch, span: null });
    from = stretch.to;
  }
  return { pieces: [...pieces, ...piecesOf({ from, to: range.to }, SPANS)], unkept: found.unkept };
}
