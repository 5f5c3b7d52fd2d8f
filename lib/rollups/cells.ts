import { attemptEntries, dispatchEntries } from "./counters";
import type { Facts } from "./facts";
import { addEntries, addTally, type Entries, entriesOf, isExact, type Tally } from "./tally";
import { attemptValue, dispatchValue, type Value, type View } from "./views";

/**
 * A cell's name, as JSON. A cell of attempts has one set of the view's attempt values. A cell of dispatches has every
 * distinct set among a dispatch's attempts, so that one which touched two legs is counted once under any filter.
 */
export type CellKey = [kind: "attempts" | "dispatches", ofDispatch: Value[], ofAttempts: Value[][]];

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

export function addDispatch(cells: Cells, view: View, { facts, own, ofAttempts }: Counted, sign: number): void {
  const values = JSON.stringify(view.ofDispatch.map((name) => dispatchValue(facts, name)));
  const sets = facts.attempts.map((attempt) =>
    JSON.stringify(view.ofAttempt.map((name) => attemptValue(attempt, name))),
  );
  ofAttempts.forEach((entries, index) => {
    addEntries(cellIn(cells, `["attempts",${values},[${sets[index]}]]`), entries, sign);
  });
  const distinct = sets.length > 1 ? [...new Set(sets)].sort() : sets;
  addEntries(cellIn(cells, `["dispatches",${values},[${distinct.join()}]]`), own, sign);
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

/** Stored cells are a line each: the key, a tab, and the entries as JSON. A reader parses only those that it wants. */
export function storedCells(text: string): [key: string, entries: string][] {
  return text === "" ? [] : text.split("\n").map((line) => line.split("\t") as [string, string]);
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
