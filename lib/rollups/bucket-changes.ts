import { eachInBackground } from "@/lib/turns";
import { TAG_PREFIX } from "@/lib/wire/filter";
import { bucketOf } from "./buckets";
import { CellNames } from "./cell-names";
import { addDispatch, type Cells, type Counted, cellIn, counted, type SummedCells, summed } from "./cells";
import type { Facts } from "./facts";
import { tagKeysOf, tagView, VIEWS, type View } from "./views";

/** A dispatch that was added, or with the sign -1 removed. */
export interface Change {
  facts: Facts;
  sign: number;
}

export interface BucketChange {
  view: View;
  span: number;
  start: number;
  cells: SummedCells;
}

/** What these changes add to each bucket of each view. */
export async function bucketChanges(changes: readonly Change[]): Promise<BucketChange[]> {
  const all: Counted[] = [];
  const byTag = new Map<string, Counted[]>();
  await eachInBackground(changes, ({ facts, sign }) => {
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
      await eachInBackground(shorter, ({ start, cells }) => {
        const longer = cellsAt(Math.floor(start / span) * span);
        for (const [key, tally] of cells) cellIn(longer, key).push(tally);
      });
    } else {
      await eachInBackground(dispatches, (one) =>
        addDispatch(cellsAt(bucketOf(one.facts.startedAt, span)), names, one),
      );
    }
    const level: BucketChange[] = [];
    await eachInBackground(buckets, ([start, cells]) => level.push({ view, span, start, cells: summed(cells) }));
    levels.push(level);
  }
  return levels.flat();
}
