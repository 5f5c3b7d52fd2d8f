import { LegworkError } from "@/lib/base/errors";
import { isFilterKey, legValue, TAG_PREFIX } from "@/lib/contract/filter";
import type { BreakdownRow, Totals } from "@/lib/contract/schemas/totals";
import { shown } from "@/lib/contract/schemas/validate";
import type { Leg } from "@/lib/core/ledger/words";
import type { Database } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import { ATTEMPT_COLUMNS, attemptCondition, DISPATCH_COLUMNS, tagValue } from "@/lib/server/filter/conditions";
import { parseFilter, rowFilter, type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { rolledUp } from "@/lib/server/rollups/read";
import { type GroupTotals, type KeyValue, totalsFrom } from "@/lib/server/rollups/totals";
import { hasManyValues, topValues } from "./tags";
import { type Grouping, totalsBy } from "./totals";

export async function summary(db: Database, scope: Scope): Promise<Totals> {
  const [all] = await figuresBy(db, scope, []);
  return all?.totals ?? totalsFrom([]);
}

/** Totals for each value of `by`, the busiest first, or the costliest. */
export async function breakdown(
  db: Database,
  scope: Scope,
  by: string,
  limit?: number | null,
  order: "busiest" | "costliest" = "busiest",
): Promise<BreakdownRow[]> {
  const narrowed = async () => (limit ? narrowedToTop(db, scope, by, order === "costliest", limit) : scope);
  const groups = await figuresBy(db, scope, dimensionsOf(by), narrowed);
  // An unknown cost ranks below a known zero.
  const cost = ({ totals }: GroupTotals) => (order === "costliest" ? Number(totals.spend.known_usd ?? -1) : 0);
  groups.sort(
    (a, b) =>
      cost(b) - cost(a) ||
      b.totals.dispatches - a.totals.dispatches ||
      b.totals.attempts - a.totals.attempts ||
      JSON.stringify(a.key).localeCompare(JSON.stringify(b.key)),
  );
  return groups.slice(0, limit ?? undefined).map(({ key: values, totals }) => {
    const key = namedKey(by, values);
    return { key, filter: rowFilter(scope.filter, key), ...totals };
  });
}

export function namedKey(by: string, values: readonly KeyValue[]): BreakdownRow["key"] {
  return Object.fromEntries(dimensionsOf(by).map((name, index) => [name, values[index] ?? null]));
}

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

/** A filter on more values than this would save little. */
const MOST_VALUES = 500;

/** Narrows a scope to the `limit` first values and any that tie with them, since one sum is far cheaper than totals. */
async function narrowedToTop(db: Database, scope: Scope, by: string, byCost: boolean, limit: number): Promise<Scope> {
  // Under a filter on attempts, spend is not that of whole dispatches.
  if (!hasManyValues(by) || limit > MOST_VALUES || (byCost && attemptCondition(scope.filter))) return scope;
  const summed = await topValues(db, scope, by, byCost ? "usd" : "dispatches", MOST_VALUES + 1);
  const top = summed.filter(({ sum }) => sum >= (summed[limit - 1]?.sum ?? 0));
  if (top.length < limit || top.length > MOST_VALUES) return scope;
  return {
    ...scope,
    filter: parseFilter({ ...writtenFilter(scope.filter), [by]: top.map(({ value }) => value ?? "") }),
  };
}

/** A dimension's busiest values, with only their counts of dispatches. */
export async function facet(db: Database, scope: Scope, by: string, limit: number) {
  if (hasManyValues(by)) {
    return (await topValues(db, scope, by, "dispatches", limit)).map(({ value, sum }) => ({ value, dispatches: sum }));
  }
  return (await breakdown(db, scope, by, limit)).map(({ key, dispatches }) => ({
    value: by === "leg" ? legValue(key as unknown as Leg) : (key[by] ?? null),
    dispatches,
  }));
}
