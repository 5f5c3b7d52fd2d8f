import { sql } from "drizzle-orm";
import { TAG_PREFIX } from "@/lib/contract/filter";
import { slices, unnest } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { lockRollups, writeProject } from "@/lib/server/db/locks";
import { type rollupChanges, rollups } from "@/lib/server/db/schema";
import { mapInTurns } from "@/lib/server/process/turns";
import {
  addDispatch,
  CellNames,
  type Cells,
  type Counted,
  cellIn,
  counted,
  type SummedCells,
  summed,
  withChanges,
} from "./cells";
import { type Change, decodeFacts } from "./facts";
import { IS_OUR_FORMAT } from "./format";
import { addToCounters } from "./metrics";
import { markStale } from "./stale";
import { bucketOf, LONGEST_SPAN, tagKeysOf, tagView, VIEWS, type View, WHOLE } from "./views";

/** About 40,000 dispatches. */
export const FOLD_BYTES = 8_000_000;
/** Buckets are stored once this many dispatches have been counted, which bounds the cells in memory. */
const STORE_AFTER = 2000;

/**
 * Folds a project's oldest changes into its rollups and its counters, and returns how many it took. If another process
 * is doing so it takes none, unless it is told to wait.
 */
export function fold(db: Database, projectId: number, wait = false): Promise<number> {
  return writeProject(db, projectId, "shared", async (tx) => {
    if (!(await lockRollups(tx, projectId, wait))) return 0;
    const taken = await tx.execute<Taken>(sql`
      delete from rollup_changes where project_id = ${projectId} and ${IS_OUR_FORMAT} and id = any(array(
        select id from (
          select id, sum(octet_length(facts)) over (order by id) - octet_length(facts) as bytes_before
          from rollup_changes where project_id = ${projectId}
        ) as waiting where bytes_before < ${FOLD_BYTES}))
      returning sign, upkeep, facts`);

    let batch: Change[] = [];
    const stretches = [...(await byLongestBucket(taken))];
    await addToCounters(tx, projectId, stretches.flat());
    for (const stretch of stretches) {
      await markStale(
        tx,
        projectId,
        stretch.map(({ facts }) => bucketOf(facts.startedAt, 1)),
      );
      batch = batch.concat(stretch);
      if (batch.length >= STORE_AFTER) await storeChanges(tx, projectId, await bucketChanges(batch.splice(0)));
    }
    await storeChanges(tx, projectId, await bucketChanges(batch));
    return taken.length;
  });
}

/** No shorter bucket crosses one of these, so going through them in turn rewrites each bucket only once. */
async function byLongestBucket(changes: readonly Taken[]): Promise<Iterable<Change[]>> {
  const buckets = new Map<number, Change[]>();
  await mapInTurns(changes, ({ sign, upkeep, facts: text }) => {
    for (const facts of decodeFacts(text)) {
      const start = bucketOf(facts.startedAt, LONGEST_SPAN);
      const bucket = buckets.get(start) ?? [];
      buckets.set(start, bucket);
      bucket.push({ facts, sign, upkeep });
    }
  });
  return buckets.values();
}

type Taken = Pick<typeof rollupChanges.$inferSelect, "sign" | "upkeep" | "facts">;

interface BucketChange {
  view: View;
  span: number;
  start: number;
  cells: SummedCells;
}

/** What these changes add to each bucket of each view. */
async function bucketChanges(changes: readonly Change[]): Promise<BucketChange[]> {
  const all: Counted[] = [];
  const byTag = new Map<string, Counted[]>();
  await mapInTurns(changes, ({ facts, sign }) => {
    const dispatch = counted(facts, sign);
    all.push(dispatch);
    for (const key of tagKeysOf(facts)) {
      const tagged = byTag.get(key) ?? [];
      byTag.set(key, tagged);
      tagged.push(dispatch);
    }
  });

  const buckets: BucketChange[][] = [];
  for (const view of VIEWS) buckets.push(await inView(view, all));
  for (const [key, tagged] of byTag) buckets.push(await inView(tagView(TAG_PREFIX + key), tagged));
  return buckets.flat();
}

/** The shortest buckets are counted from the dispatches, and each longer span from the one before it. */
async function inView(view: View, dispatches: readonly Counted[]): Promise<BucketChange[]> {
  const names = new CellNames(view);
  const levels: BucketChange[][] = [];
  for (const span of view.spans) {
    const buckets = new Map<number, Cells>();
    const cellsAt = (start: number): Cells => buckets.get(start) ?? (buckets.set(start, new Map()).get(start) as Cells);
    const shorter = levels.at(-1);
    if (shorter) {
      await mapInTurns(shorter, ({ start, cells }) => {
        const longer = cellsAt(Math.floor(start / span) * span);
        for (const [key, tally] of cells) cellIn(longer, key).push(tally);
      });
    } else {
      await mapInTurns(dispatches, (one) => addDispatch(cellsAt(bucketOf(one.facts.startedAt, span)), names, one));
    }
    const level: BucketChange[] = [];
    await mapInTurns(buckets, ([start, cells]) => level.push({ view, span, start, cells: summed(cells) }));
    levels.push(level);
  }
  return levels.flat();
}

type Row = Omit<typeof rollups.$inferSelect, "projectId">;
type Key = Omit<Row, "cells">;

const { span, start, view, cells } = rollups;

/** Adds changes to the stored buckets. The caller holds the lock on the project's rollups. */
async function storeChanges(tx: Database, projectId: number, changes: readonly BucketChange[]): Promise<void> {
  const emptied: Row[] = [];
  for (const slice of slices(changes, () => 4)) {
    const rows = await changedRows(tx, projectId, slice);
    emptied.push(...rows.filter((row) => row.cells === ""));
    const kept = rows.filter((row) => row.cells !== "");
    await tx.execute(sql`
      insert into rollups (project_id, span, start, view, cells)
      select ${projectId}::int, * from ${unnest({ span, start, view, cells }, kept)}
      on conflict (project_id, span, start, view) do update set cells = excluded.cells`);
  }
  if (emptied.length === 0) return;
  // Where the whole is empty so is every view, even one that was given up.
  await tx.execute(sql`
    delete from rollups using ${unnest({ span, start, view }, emptied)}
    where project_id = ${projectId} and rollups.span = given.span and rollups.start = given.start
      and given.view in (rollups.view, ${WHOLE.name})`);
}

async function changedRows(tx: Database, projectId: number, changes: readonly BucketChange[]): Promise<Row[]> {
  const keyOf = (change: BucketChange): Key => ({ span: change.span, start: change.start, view: change.view.name });
  const nameOf = (key: Key) => `${key.span} ${key.start} ${key.view}`;
  // `offset 0` keeps each an index look-up, whatever the planner believes of a table that changes this fast.
  const found = await tx.execute<Row>(sql`
    select stored.* from ${unnest({ span, start, view }, changes.map(keyOf))}, lateral (
      select span, start, view, cells from rollups
      where project_id = ${projectId} and (span, start, view) = (given.span, given.start, given.view) offset 0
    ) as stored`);
  const stored = new Map(found.map((row) => [nameOf(row), row.cells]));

  const rows: Row[] = [];
  await mapInTurns(changes, (change) => {
    const before = stored.get(nameOf(keyOf(change)));
    if (before === null) return;
    rows.push({ ...keyOf(change), cells: withChanges(before ?? "", change.cells, change.view) });
  });
  return rows;
}
