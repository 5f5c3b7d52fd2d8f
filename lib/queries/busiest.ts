import { sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches } from "@/lib/db/schema";
import { TAG_PREFIX } from "@/lib/wire/filter";
import { DISPATCH_COLUMNS, selectedDispatches, tagValue } from "./conditions";
import type { Scope } from "./scope";

/** A filter on more values than this would save little. */
const MOST_VALUES = 500;

/**
 * Sessions, prefixes and tags can have as many values as there are dispatches. This narrows a scope to the `limit`
 * busiest and any that tie with them, since counting is far cheaper than working out totals.
 */
export async function narrowedToBusiest(db: Database, scope: Scope, by: string, limit: number): Promise<Scope> {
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
