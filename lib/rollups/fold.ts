import { setImmediate as yieldToOthers } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { tryLockRollups } from "@/lib/db/locks";
import { writeProject } from "@/lib/db/write";
import { bucketOf, DAY_MS } from "./buckets";
import { addCells, addDispatch, type Cells, counted } from "./cells";
import { decodeFacts, type Facts } from "./facts";
import { type BucketChange, storeChanges } from "./store";
import { type View, viewsOf } from "./views";

/** About 40,000 dispatches. */
export const FOLD_BYTES = 8_000_000;
/** Days are stored once this many dispatches have been counted, which bounds the cells in memory. */
const STORE_AFTER = 2000;
const YIELD_EVERY = 100;

type Signed = { facts: Facts; sign: number };

/** Folds a project's oldest changes into its rollups, unless another process is doing so. Returns how many it took. */
export function fold(db: Database, projectId: number): Promise<number> {
  return writeProject(db, projectId, "shared", async (tx) => {
    if (!(await tryLockRollups(tx, projectId))) return 0;
    const taken = await tx.execute<{ sign: number; facts: string }>(sql`
      delete from rollup_changes where project_id = ${projectId} and id = any(array(
        select id from (
          select id, sum(octet_length(facts)) over (order by id) - octet_length(facts) as bytes_before
          from rollup_changes where project_id = ${projectId}
        ) as waiting where bytes_before < ${FOLD_BYTES}))
      returning sign, facts`);

    let batch: Signed[] = [];
    for (const day of await byDay(taken)) {
      batch = batch.concat(day);
      if (batch.length >= STORE_AFTER) await storeChanges(tx, projectId, await bucketChanges(batch.splice(0)));
    }
    await storeChanges(tx, projectId, await bucketChanges(batch));
    return taken.length;
  });
}

/** No bucket crosses a UTC day, so going day by day rewrites each only once. */
async function byDay(changes: readonly { sign: number; facts: string }[]): Promise<Iterable<Signed[]>> {
  const days = new Map<number, Signed[]>();
  for (const { sign, facts: text } of changes) {
    for (const facts of decodeFacts(text)) {
      const number = Math.floor(facts.startedAt / DAY_MS);
      const day = days.get(number) ?? [];
      days.set(number, day);
      day.push({ facts, sign });
    }
    await yieldToOthers();
  }
  return days.values();
}

async function bucketChanges(batch: readonly Signed[]): Promise<BucketChange[]> {
  const changes = new Map<string, BucketChange>();
  function cellsAt(view: View, span: number, atMs: number): Cells {
    const start = bucketOf(atMs, span);
    const name = `${span} ${start} ${view.name}`;
    const change = changes.get(name) ?? { view, span, start, atMs, cells: new Map() };
    changes.set(name, change);
    return change.cells;
  }

  for (const [index, { facts, sign }] of batch.entries()) {
    const dispatch = counted(facts);
    for (const view of viewsOf(facts))
      addDispatch(cellsAt(view, view.spans[0] as number, facts.startedAt), view, dispatch, sign);
    if (index % YIELD_EVERY === 0) await yieldToOthers();
  }
  // Each bucket is added to the next longer one, once it is complete itself.
  for (let level = 0, built = [...changes.values()]; built.length > 0; level += 1) {
    const before = changes.size;
    for (const [index, { view, atMs, cells }] of built.entries()) {
      const longer = view.spans[level + 1];
      if (longer !== undefined) addCells(cellsAt(view, longer, atMs), cells);
      if (index % YIELD_EVERY === 0) await yieldToOthers();
    }
    built = [...changes.values()].slice(before);
  }
  return [...changes.values()];
}
