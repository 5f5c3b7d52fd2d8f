import { setImmediate as yieldToOthers } from "node:timers/promises";
import { bucketOf } from "./buckets";
import { CellNames } from "./cell-names";
import { addCells, addDispatch, type Cells, type Counted, counted } from "./cells";
import type { Facts } from "./facts";
import { tagsViewsOf, VIEWS, type View } from "./views";

/** A dispatch that was added, or with the sign -1 removed. */
export interface Change {
  facts: Facts;
  sign: number;
}

export interface BucketChange {
  view: View;
  span: number;
  start: number;
  cells: Cells;
}

type Signed = { dispatch: Counted; sign: number };

const YIELD_EVERY = 500;

/** What these changes add to each bucket of each view. */
export async function bucketChanges(changes: readonly Change[]): Promise<BucketChange[]> {
  const all: Signed[] = [];
  const byTag = new Map<string, { view: View; tagged: Signed[] }>();
  for (const { facts, sign } of changes) {
    const signed = { dispatch: counted(facts), sign };
    for (const view of tagsViewsOf(facts)) {
      const found = byTag.get(view.name) ?? { view, tagged: [] };
      byTag.set(view.name, found);
      found.tagged.push(signed);
    }
    if (all.push(signed) % YIELD_EVERY === 0) await yieldToOthers();
  }

  const buckets: BucketChange[][] = [];
  for (const view of VIEWS) buckets.push(await inView(view, all));
  for (const { view, tagged } of byTag.values()) buckets.push(await inView(view, tagged));
  return buckets.flat();
}

/** The shortest buckets are counted from the dispatches, and each longer span from the one before it. */
async function inView(view: View, changes: readonly Signed[]): Promise<BucketChange[]> {
  const names = new CellNames(view);
  const levels: Map<number, BucketChange>[] = [];
  for (const span of view.spans) {
    const level = new Map<number, BucketChange>();
    const cellsAt = (start: number): Cells => {
      const change = level.get(start) ?? { view, span, start, cells: new Map() };
      level.set(start, change);
      return change.cells;
    };
    const shorter = levels.at(-1);
    if (shorter) {
      for (const { start, cells } of shorter.values()) addCells(cellsAt(Math.floor(start / span) * span), cells);
    } else {
      for (const [index, { dispatch, sign }] of changes.entries()) {
        addDispatch(cellsAt(bucketOf(dispatch.facts.startedAt, span)), names, dispatch, sign);
        if ((index + 1) % YIELD_EVERY === 0) await yieldToOthers();
      }
    }
    levels.push(level);
    await yieldToOthers();
  }
  return levels.flatMap((level) => [...level.values()]);
}
