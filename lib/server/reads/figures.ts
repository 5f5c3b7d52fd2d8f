import { sql } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { isFilterKey, TAG_PREFIX } from "@/lib/contract/filter";
import type { BreakdownRow, Totals } from "@/lib/contract/schemas/totals";
import { shown } from "@/lib/contract/schemas/validate";
import type { Database } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import { ATTEMPT_COLUMNS, DISPATCH_COLUMNS, selectedDispatches, tagValue } from "@/lib/server/filter/conditions";
import { rowFilter, type Scope } from "@/lib/server/filter/filter";
import { rolledUp } from "@/lib/server/rollups/read";
import { type GroupTotals, type KeyValue, totalsFrom } from "@/lib/server/rollups/totals";
import { type Grouping, totalsBy } from "./totals";

export async function summary(db: Database, scope: Scope): Promise<Totals> {
  const [all] = await figuresBy(db, scope, []);
  return all?.totals ?? totalsFrom([]);
}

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

/**
 * Sessions, prefixes and tags can have as many values as there are dispatches. This narrows a scope to the `limit`
 * busiest and any that tie with them, since counting is far cheaper than working out totals.
 */
async function narrowedToBusiest(db: Database, scope: Scope, by: string, limit: number): Promise<Scope> {
  const tag = by.startsWith(TAG_PREFIX) ? by.slice(TAG_PREFIX.length) : null;
  const column = by === "session" || by === "prefix" ? DISPATCH_COLUMNS[by] : null;
  const value = tag === null ? column : tagValue(dispatches.tags, tag);
  if (value === null || limit > MOST_VALUES) return scope;

  const busiest = await db.execute<{ value: string | null }>(sql`
    select value from (
      select ${value} as value from ${dispatches} where ${selectedDispatches(scope)}
      group by 1 order by count(*) desc fetch first (${limit}::int) rows with ties
    ) as busiest limit ${MOST_VALUES + 1}`);
  if (busiest.length < limit || busiest.length > MOST_VALUES) return scope;

  const values = busiest.map((row) => row.value ?? "");
  const { filter } = scope;
  return tag === null
    ? { ...scope, filter: { ...filter, dispatch: { ...filter.dispatch, [by]: values } } }
    : { ...scope, filter: { ...filter, tags: [...filter.tags, [tag, values]] } };
}
