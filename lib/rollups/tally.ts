/**
 * Counters by number. All are whole numbers, so adding a dispatch and taking it out again leaves exactly nothing, in
 * any order.
 */
export type Tally = Map<number, number>;

/** The same in a list: a counter, its amount, the next counter. */
export type Entries = readonly number[];

export function addEntries(tally: Tally, entries: Entries, sign = 1): void {
  for (let at = 0; at < entries.length; at += 2) {
    add(tally, entries[at] as number, sign * (entries[at + 1] as number));
  }
}

export function addTally(tally: Tally, other: Tally, sign = 1): void {
  for (const [counter, amount] of other) add(tally, counter, sign * amount);
}

/** Past 2^53 a sum would no longer be exact. It then becomes NaN, and stays so. */
function add(tally: Tally, counter: number, amount: number): void {
  const sum = (tally.get(counter) ?? 0) + amount;
  if (sum === 0) tally.delete(counter);
  else tally.set(counter, Math.abs(sum) <= Number.MAX_SAFE_INTEGER ? sum : Number.NaN);
}

export function isExact(tally: Tally): boolean {
  for (const amount of tally.values()) if (Number.isNaN(amount)) return false;
  return true;
}

export function entriesOf(tally: Tally): Entries {
  const entries: number[] = [];
  for (const [counter, amount] of tally) entries.push(counter, amount);
  return entries;
}
