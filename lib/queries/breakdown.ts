import type { Database } from "@/lib/db/database";
import type { BreakdownRow } from "@/lib/wire/totals";
import { narrowedToBusiest } from "./busiest";
import { dimensionsOf, figuresBy } from "./figures";
import type { Scope } from "./scope";
import type { KeyValue } from "./totals-from";

/** Totals for each value of `by`, the busiest first. */
export async function breakdown(
  db: Database,
  scope: Scope,
  by: string,
  limit?: number | null,
): Promise<BreakdownRow[]> {
  const narrowed = async () => (limit ? narrowedToBusiest(db, scope, by, limit) : scope);
  const groups = await figuresBy(db, scope, dimensionsOf(by), narrowed);
  groups.sort(
    (a, b) =>
      b.totals.dispatches - a.totals.dispatches ||
      b.totals.attempts - a.totals.attempts ||
      JSON.stringify(a.key).localeCompare(JSON.stringify(b.key)),
  );
  return groups.slice(0, limit ?? undefined).map(({ key, totals }) => ({ key: namedKey(by, key), ...totals }));
}

export function namedKey(by: string, values: readonly KeyValue[]): BreakdownRow["key"] {
  return Object.fromEntries(dimensionsOf(by).map((name, index) => [name, values[index] ?? null]));
}
