import type { CellNames } from "./cell-names";
import { attemptEntries, dispatchEntries } from "./counters";
import type { Facts } from "./facts";
import { addEntries, addTally, type Entries, entriesOf, isExact, type Tally } from "./tally";
import type { View } from "./views";

export type Cells = Map<string, Tally>;

/** A dispatch's entries, which are the same in every view. */
export interface Counted {
  facts: Facts;
  own: Entries;
  ofAttempts: Entries[];
}

export function counted(facts: Facts): Counted {
  const ofAttempts = facts.attempts.map((attempt) => attemptEntries(attempt, facts.attemptCount));
  return { facts, own: dispatchEntries(facts), ofAttempts };
}

export function addDispatch(cells: Cells, names: CellNames, { facts, own, ofAttempts }: Counted, sign: number): void {
  const { dispatch, attempts } = names.of(facts);
  addEntries(cellIn(cells, dispatch), own, sign);
  attempts.forEach((name, index) => {
    addEntries(cellIn(cells, name), ofAttempts[index] as Entries, sign);
  });
}

export function addCells(cells: Cells, others: Cells): void {
  for (const [key, tally] of others) addTally(cellIn(cells, key), tally);
}

export function cellIn(cells: Cells, key: string): Tally {
  let tally = cells.get(key);
  if (!tally) {
    tally = new Map();
    cells.set(key, tally);
  }
  return tally;
}

/**
 * Stored cells are a line each: the key, a tab, and the entries as JSON. This gives those whose key holds `needle`, and
 * passes quickly over the others.
 */
export function* storedCells(text: string, needle = "["): Generator<[key: string, entries: string]> {
  for (let found = text.indexOf(needle); found !== -1; ) {
    const tab = text.indexOf("\t", found);
    const end = text.indexOf("\n", tab);
    yield [text.slice(text.lastIndexOf("\n", found) + 1, tab), text.slice(tab + 1, end === -1 ? undefined : end)];
    found = end === -1 ? -1 : text.indexOf(needle, end);
  }
}

/** Stored cells after a change to them, or null if they can no longer be kept. */
export function withChanges(stored: string, changes: Cells, view: View): string | null {
  const lines = new Map(storedCells(stored));
  for (const [key, change] of changes) {
    const tally: Tally = new Map(change);
    addEntries(tally, JSON.parse(lines.get(key) ?? "[]"));
    if (!isExact(tally)) return null;
    if (tally.size === 0) lines.delete(key);
    else lines.set(key, JSON.stringify(entriesOf(tally)));
  }
  return lines.size > view.mostCells ? null : Array.from(lines, (line) => line.join("\t")).join("\n");
}
