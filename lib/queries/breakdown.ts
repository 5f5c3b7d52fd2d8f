import type { Database } from "@/lib/db/database";
import { attempts, dispatches } from "@/lib/db/schema";
import { LegworkError } from "@/lib/errors";
import { shown } from "@/lib/sources/validate";
import { isFilterKey, TAG_PREFIX } from "@/lib/wire/filter";
import type { BreakdownRow } from "@/lib/wire/totals";
import { ATTEMPT_COLUMNS, DISPATCH_COLUMNS, tagValue } from "./conditions";
import type { Scope } from "./scope";
import { type Grouping, type KeyValue, totalsBy } from "./totals";

const GROUPINGS = new Map<string, Grouping>([
  ["leg", { of: "attempt", values: [attempts.provider, attempts.legModel] }],
]);
for (const [name, column] of Object.entries(DISPATCH_COLUMNS))
  GROUPINGS.set(name, { of: "dispatch", values: [column] });
for (const [name, column] of Object.entries(ATTEMPT_COLUMNS)) GROUPINGS.set(name, { of: "attempt", values: [column] });

/** Totals for each value of `by`, the busiest first. */
export async function breakdown(db: Database, scope: Scope, by: string): Promise<BreakdownRow[]> {
  const groups = await totalsBy(db, scope, groupingBy(by));
  groups.sort(
    (a, b) =>
      b.totals.dispatches - a.totals.dispatches ||
      b.totals.attempts - a.totals.attempts ||
      JSON.stringify(a.key).localeCompare(JSON.stringify(b.key)),
  );
  return groups.map(({ key, totals }) => ({ key: namedKey(by, key), ...totals }));
}

export function namedKey(by: string, [first = null, second = null]: readonly KeyValue[]): BreakdownRow["key"] {
  return by === "leg" ? { provider: first, model: second } : { [by]: first };
}

export function groupingBy(by: string): Grouping {
  if (by.startsWith(TAG_PREFIX) && isFilterKey(by)) {
    return { of: "dispatch", values: [tagValue(dispatches.tags, by.slice(TAG_PREFIX.length))] };
  }
  const grouping = GROUPINGS.get(by);
  if (grouping) return grouping;
  const choices = [...GROUPINGS.keys(), `${TAG_PREFIX}KEY`].join(", ");
  throw new LegworkError("invalid", `by: expected one of ${choices}, got ${shown(by)}.`);
}
