import type { Database } from "@/lib/db/database";
import { dispatches } from "@/lib/db/schema";
import { LegworkError } from "@/lib/errors";
import { rolledUp } from "@/lib/rollups/read";
import { shown } from "@/lib/sources/validate";
import { isFilterKey, TAG_PREFIX } from "@/lib/wire/filter";
import { ATTEMPT_COLUMNS, DISPATCH_COLUMNS, tagValue } from "./conditions";
import type { Scope } from "./scope";
import { type Grouping, totalsBy } from "./totals";
import type { GroupTotals } from "./totals-from";

const COLUMNS = new Map(Object.entries({ ...DISPATCH_COLUMNS, ...ATTEMPT_COLUMNS }));

/**
 * Totals for each combination of these dimensions: from the rollups where they can answer, and else from the rows.
 * `narrowed` can spare the rows the groups that will not be used.
 */
export async function figuresBy(
  db: Database,
  scope: Scope,
  by: readonly string[],
  narrowed = async () => scope,
): Promise<GroupTotals[]> {
  return (await rolledUp(db, scope, { by })) ?? totalsBy(db, await narrowed(), groupingOf(by));
}

/** The dimensions that a request's `by` stands for. They have the filter's names. */
export function dimensionsOf(by: string): string[] {
  if (by === "leg") return ["provider", "model"];
  if (COLUMNS.has(by) || (by.startsWith(TAG_PREFIX) && isFilterKey(by))) return [by];
  const choices = ["leg", ...COLUMNS.keys(), `${TAG_PREFIX}KEY`].join(", ");
  throw new LegworkError("invalid", `by: expected one of ${choices}, got ${shown(by)}.`);
}

export function groupingOf(dimensions: readonly string[]): Grouping {
  return {
    of: dimensions.some((name) => Object.hasOwn(ATTEMPT_COLUMNS, name)) ? "attempt" : "dispatch",
    values: dimensions.map((name) => COLUMNS.get(name) ?? tagValue(dispatches.tags, name.slice(TAG_PREFIX.length))),
  };
}
