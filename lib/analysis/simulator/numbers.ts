import { greatest } from "d3-array";

/** NaN for an empty list, or one with a NaN in it. */
export function mean(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}

/** The upper of the two middle values where there is an even number, so always one of the values. */
export function median(values: readonly number[]): number | null {
  return Float64Array.from(values).sort()[values.length >> 1] ?? null;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

export function normalised(weights: readonly number[]): number[] {
  const total = weights.reduce((all, weight) => all + weight, 0);
  return weights.map((weight) => (total > 0 ? weight / total : 0));
}

/** A product of many probabilities. It takes a logarithm, which is slow, only when it is about to underflow. */
export class LongProduct {
  private logged = 0;
  private rest = 1;

  times(factor: number): void {
    this.rest *= factor;
    if (this.rest > 1e-100) return;
    this.logged = this.log;
    this.rest = 1;
  }

  get log(): number {
    return this.logged + Math.log(this.rest);
  }
}

export function listOf<Item>(length: number, make: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => make(index));
}

/** The item at an index that is known to be in range. */
export function itemAt<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`no item at ${index} among ${items.length}`);
  return item;
}

/** The value under a key, which is created and stored on first use. */
export function getOrCreate<Key, Value>(
  kept: Pick<Map<Key, Value>, "has" | "get"> & { set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  if (!kept.has(key)) kept.set(key, make());
  return kept.get(key) as Value;
}

/** The key with the highest count. The earliest wins a tie. */
export function commonest<Key>(counts: ReadonlyMap<Key, number>): Key | undefined {
  return greatest(counts, ([, count]) => count)?.[0];
}

export function countOne<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
