import type { CellNames } from "./cell-names";
import { attemptTally, dispatchTally } from "./counters";
import type { Facts } from "./facts";
import { isExact, signed, sumOf, type Tally } from "./tally";
import type { View } from "./views";

/** What each cell has been given. Adding it all up at the end is much quicker than keeping a running sum. */
export type Cells = Map<string, Tally[]>;
export type SummedCells = ReadonlyMap<string, Tally>;

/** A dispatch's tallies, which are the same in every view. */
export interface Counted {
  facts: Facts;
  own: Tally;
  ofAttempts: Tally[];
}

/** With the sign -1, they take the dispatch out again. */
export function counted(facts: Facts, sign: number): Counted {
  const ofAttempts = facts.attempts.map((attempt) => signed(attemptTally(attempt, facts.attemptCount), sign));
  return { facts, own: signed(dispatchTally(facts), sign), ofAttempts };
}

export function addDispatch(cells: Cells, names: CellNames, { facts, own, ofAttempts }: Counted): void {
  const { dispatch, attempts } = names.of(facts);
  cellIn(cells, dispatch).push(own);
  for (const [index, name] of attempts.entries()) cellIn(cells, name).push(ofAttempts[index] as Tally);
}

export function summed(cells: Cells): SummedCells {
  const sums = new Map<string, Tally>();
  for (const [key, tallies] of cells) sums.set(key, tallies.length === 1 ? (tallies[0] as Tally) : sumOf(tallies));
  return sums;
}

export function cellIn(cells: Cells, key: string): Tally[] {
  let tallies = cells.get(key);
  if (!tallies) {
    tallies = [];
    cells.set(key, tallies);
  }
  return tallies;
}

/**
 * Stored cells are a line each: the key, a tab, and the tally as JSON. This gives those whose key holds `needle`, and
 * passes quickly over the others.
 */
export function* storedCells(text: string, needle = "["): Generator<[key: string, tally: string]> {
  for (let found = text.indexOf(needle); found !== -1; ) {
    const tab = text.indexOf("\t", found);
    const end = text.indexOf("\n", tab);
    yield [text.slice(text.lastIndexOf("\n", found) + 1, tab), text.slice(tab + 1, end === -1 ? undefined : end)];
    found = end === -1 ? -1 : text.indexOf(needle, end);
  }
}

/** Stored cells after a change to them, or null if they can no longer be kept. */
export function withChanges(stored: string, changes: SummedCells, view: View): string | null {
  const lines = new Map(storedCells(stored));
  for (const [key, change] of changes) {
    const tally = sumOf([JSON.parse(lines.get(key) ?? "[]"), change]);
    if (!isExact(tally)) return null;
    if (tally.length === 0) lines.delete(key);
    else lines.set(key, JSON.stringify(tally));
  }
  return lines.size > view.mostCells ? null : Array.from(lines, (line) => line.join("\t")).join("\n");
}
