import { and, eq, type SQL, sql } from "drizzle-orm";
import { instantAt, textArray } from "@/lib/server/db/bulk";
import { type Database, readTogether } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import { selectedDispatches, withinRange } from "@/lib/server/filter/conditions";
import type { Scope } from "@/lib/server/filter/filter";
import { addDispatch, type CellKey, CellNames, type Cells, counted } from "./cells";
import { decodeFacts, STORED_FACTS } from "./facts";
import { FOLD_BYTES } from "./fold";
import { IS_OUR_FORMAT } from "./format";
import { Groups, wantedBy } from "./groups";
import type { GroupTotals } from "./totals";
import {
  bucketOf,
  isTagView,
  LONGEST_SPAN,
  type Piece,
  piecesOf,
  QUARTER_MS,
  type Stretch,
  stretchAt,
  type View,
  viewWith,
  WHOLE,
} from "./views";

/** A range with no more dispatches than this is quick to read from the rows, which give exact percentiles. */
export const FEW_DISPATCHES = 2000;
/** Past these, adding up the parts that are not rolled up would hold this process for too long, and the database does it all. */
const MOST_IN_EDGES = 50_000;
const MOST_CHANGE_BYTES = 2 * FOLD_BYTES;

/** A stretch whose totals go together. One bucket of a series can have several, where clocks change. */
export interface Period extends Stretch {
  start: number | null;
}

interface Question {
  by: readonly string[];
  /** Divides the time that holds dispatches, or gives null if it cannot. Left out, that time is one period. */
  periods?: (tx: Database, held: Stretch) => Promise<Period[] | null>;
}

type PeriodPiece = Piece & Pick<Period, "start">;
type Part = { kind: "bucket" | "change" | "edges"; view: string; number: number; text: string | null };

/** Totals from the rollups, the changes not yet folded and the ragged edges. Null where the rows must be read instead. */
export async function rolledUp(db: Database, scope: Scope, question: Question, few = FEW_DISPATCHES) {
  const wanted = wantedBy(scope.filter);
  const view = viewWith([...wanted.keys(), ...question.by]);
  if (!view || scope.fromRows || scope.only) return null;

  const read = await readTogether(db, async (tx) => {
    const pieces = await plan(tx, scope, question, view, few);
    return pieces && { pieces, parts: await tx.execute<Part>(partsOf(scope, view, pieces)) };
  });
  if (!read || read.parts.some(({ text }) => text === null)) return null;
  return addUp(new Groups(view, wanted, question.by), view, read.pieces, read.parts);
}

async function plan(tx: Database, { projectId, filter }: Scope, question: Question, view: View, few: number) {
  const extreme = (which: string) =>
    sql`(select extract(epoch from ${sql.raw(which)}(started_at)) * 1000 from dispatches where project_id = ${projectId})::float8`;
  const inRange = and(eq(dispatches.projectId, projectId), ...withinRange(dispatches.startedAt, filter));
  const [project] = await tx.execute<{ first: number; last: number }>(sql`
    select ${extreme("min")} as first, ${extreme("max")} as last
    where ${IS_OUR_FORMAT} and exists (select from dispatches where ${inRange} order by started_at offset ${few})
      and (select coalesce(sum(octet_length(facts)), 0) from rollup_changes where project_id = ${projectId}) <= ${MOST_CHANGE_BYTES}`);
  if (!project) return null;

  const { first, last } = project;
  const held = { from: Math.max(filter.from ?? first, first), to: Math.min(filter.to ?? last + 1, last + 1) };
  const periods = question.periods ? await question.periods(tx, held) : [{ ...held, start: null }];
  // Nothing lies beyond the project's ends, so the longest buckets will do there. That spares a live range its busiest edge.
  const widened = ({ from, to }: Stretch) => ({
    from: from <= first ? bucketOf(first, LONGEST_SPAN) * QUARTER_MS : from,
    to: to > last ? (bucketOf(last, LONGEST_SPAN) + LONGEST_SPAN) * QUARTER_MS : to,
  });
  return periods?.flatMap((period) =>
    piecesOf(widened(period), view.spans).map((piece): PeriodPiece => ({ ...piece, start: period.start })),
  );
}

function partsOf(scope: Scope, view: View, pieces: readonly Piece[]): SQL {
  const table = (chosen: readonly Piece[]) => {
    const columns = (["span", "from", "to"] as const).map((key) => chosen.map((piece) => String(piece[key] ?? 0)));
    const arrays = columns.map((values) => sql`${textArray(values)}::bigint[]`);
    return sql`unnest(${sql.join(arrays, sql`, `)}) as piece (span, from_ms, to_ms)`;
  };
  const { projectId, filter } = scope;
  const inAnyRange = selectedDispatches({ projectId, filter: { ...filter, from: null, to: null } });
  const names = isTagView(view) ? [view.name, WHOLE.name] : [view.name];
  // `offset 0` keeps each piece an index look-up.
  return sql`
    with edges as (
      select found.* from ${table(pieces.filter(({ span }) => span === null))}, lateral (
        select * from dispatches where project_id = ${projectId}
          and started_at >= ${instantAt(sql`from_ms`)} and started_at < ${instantAt(sql`to_ms`)} offset 0
      ) as found limit ${MOST_IN_EDGES + 1}
    )
    select 'bucket' as kind, view, start as number, cells as text
    from ${table(pieces.filter(({ span }) => span !== null))}, lateral (
      select * from rollups where project_id = ${projectId} and span = piece.span and view = any(${textArray(names)})
        and start >= from_ms / ${QUARTER_MS} and start < to_ms / ${QUARTER_MS} offset 0
    ) as found
    union all
    select 'change', null, sign, facts from rollup_changes where project_id = ${projectId}
    union all
    select 'edges', null, 1, case when (select count(*) from edges) <= ${MOST_IN_EDGES}
      then (select ${STORED_FACTS} from edges as dispatches where ${inAnyRange}) end`;
}

function addUp(
  groups: Groups,
  view: View,
  pieces: readonly PeriodPiece[],
  parts: readonly Part[],
): GroupTotals[] | null {
  const [unfolded, names] = [new Map<number | null, Cells>(), new CellNames(view)];
  for (const { kind, view: name, number, text } of parts) {
    if (kind === "bucket") {
      const { start } = stretchAt(pieces, number * QUARTER_MS) as PeriodPiece;
      if (name === view.name) groups.addStored(start, text as string);
      if (isTagView(view)) groups.addStored(start, text as string, name === view.name ? -1 : 1, untagged);
      continue;
    }
    for (const facts of decodeFacts(text as string)) {
      const piece = stretchAt(pieces, facts.startedAt);
      // An edge's rows already show every change.
      if (!piece || (kind === "change" && piece.span === null)) continue;
      const cells = unfolded.get(piece.start) ?? new Map();
      unfolded.set(piece.start, cells);
      addDispatch(cells, names, counted(facts, number));
    }
  }
  for (const [start, cells] of unfolded) groups.addCells(start, cells);
  return groups.totals();
}

/** The dispatches without a tag are the whole, less those that have it. */
function untagged(key: string): string {
  const [kind, , ofAttempts] = JSON.parse(key) as CellKey;
  return JSON.stringify([kind, [null], ofAttempts]);
}
