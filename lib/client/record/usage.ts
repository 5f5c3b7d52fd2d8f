import { isObject } from "../json";

/** A provider's usage object, in its own shape, which the server reads. */
export interface Counts {
  [name: string]: number | Counts;
}

/** The counts in a usage object and in its details, and none of its text. Undefined if it holds none. */
export function countsIn(usage: unknown, depth = 2): Counts | undefined {
  if (!isObject(usage) || Array.isArray(usage) || depth === 0) return undefined;
  const counts: Counts = {};
  for (const [name, value] of Object.entries(usage)) {
    const isCount = typeof value === "number" && Number.isSafeInteger(value) && value >= 0 && name.endsWith("_tokens");
    const kept = isCount ? value : countsIn(value, depth - 1);
    if (kept !== undefined) counts[name] = kept;
  }
  return Object.keys(counts).length > 0 ? counts : undefined;
}
