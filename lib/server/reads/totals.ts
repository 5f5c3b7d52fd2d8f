import { type Column, type SQL, sql } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { type Database, readTogether } from "@/lib/server/db/database";
import { attempts, dispatches } from "@/lib/server/db/schema";
import { attemptCondition, OF_DISPATCH, selectedAttempts, selectedDispatches } from "@/lib/server/filter/conditions";
import type { Scope } from "@/lib/server/filter/filter";
import {
  type AttemptSums,
  type DispatchCount,
  type GroupTotals,
  type KeyValue,
  totalsFrom,
} from "@/lib/server/rollups/totals";

/** What totals are grouped by: some values of a dispatch, or of its attempts. */
export interface Grouping {
  of: "dispatch" | "attempt";
  values: readonly (Column | SQL)[];
}

type Keyed = Record<`key_${number}`, KeyValue>;

/** A grouping's values, as a select list and by the names that it gives them. */
interface Keys {
  selected: SQL;
  names: SQL;
}

interface GroupLimit {
  most: number;
  refusal: string;
}

const ANY_GROUPS: GroupLimit = { most: 100_000, refusal: "The reply would have over 100,000 rows; narrow the filter." };

/** From the rows, totals for each group that has a dispatch. A dispatch counts in the group of each of its attempts. */
export async function totalsBy(
  db: Database,
  scope: Scope,
  grouping: Grouping,
  limit = ANY_GROUPS,
): Promise<GroupTotals[]> {
  const keys = keysOf(grouping.values);
  const [counts, sums] = await readTogether(db, async (tx) => {
    const summed = await tx.execute<Keyed & AttemptSums>(sql`${sumAttempts(scope, keys)} limit ${limit.most + 1}`);
    if (summed.length > limit.most) throw new LegworkError("invalid", limit.refusal);
    return [await tx.execute<Keyed & DispatchCount>(countDispatches(scope, grouping, keys)), summed];
  });

  const idOf = (row: Keyed) => JSON.stringify(keyIn(row, grouping.values));
  const sumsById = new Map(sums.map((row) => [idOf(row), row]));
  const countsById = new Map<string, DispatchCount[]>();
  for (const row of counts) countsById.set(idOf(row), [...(countsById.get(idOf(row)) ?? []), row]);
  return [...countsById].map(([id, rows]) => ({ key: JSON.parse(id), totals: totalsFrom(rows, sumsById.get(id)) }));
}

function keysOf(given: Grouping["values"]): Keys {
  const values = given.length > 0 ? given : [sql`null::text`];
  const aliased = values.map((value, index) => sql`${value} as ${sql.raw(`key_${index}`)}`);
  return { selected: sql.join(aliased, sql`, `), names: sql.raw(values.map((_, index) => `key_${index}`).join(", ")) };
}

function keyIn(row: Keyed, values: Grouping["values"]): KeyValue[] {
  return values.map((_, index) => row[`key_${index}`] ?? null);
}

function countDispatches(scope: Scope, grouping: Grouping, keys: Keys): SQL {
  const columns = sql`${keys.selected}, outcome, stop, stop_basis, outcome = 'ok' and attempt_count > 1 as rescued`;
  const onAttempt = attemptCondition(scope.filter);
  // A dispatch with no attempts belongs under the null key, unless the filter asks for an attempt.
  const join = onAttempt ? sql`join` : sql`left join`;
  const selected =
    grouping.of === "dispatch"
      ? sql`select ${columns} from ${dispatches} where ${selectedDispatches(scope)}`
      : sql`
        select distinct ${dispatches.id}, ${columns}
        from ${dispatches} ${join} ${attempts} on ${OF_DISPATCH}
        where ${selectedAttempts(scope)}`;
  return sql`
    select ${keys.names}, outcome, stop, stop_basis, rescued, count(*)::int as count
    from (${selected}) as selected
    group by ${keys.names}, outcome, stop, stop_basis, rescued`;
}

// In microseconds. A later attempt's hold for a pace is a part of the wait before it.
const WAIT = sql`floor(delay_ms * 1000 + 0.5)`;
const FIRST_HOLD = sql`case when ordinal = 0 and paced_ms > 0 then floor(paced_ms * 1000 + 0.5) end`;

const PERCENTILES = sql`percentile_disc(array[0.5, 0.95, 0.99])`;

function sumAttempts(scope: Scope, keys: Keys): SQL {
  return sql`
    select ${keys.selected},
      count(*) filter (where settlement = 'ok')::int as ok,
      count(*) filter (where settlement = 'failed')::int as failed,
      count(*) filter (where settlement = 'cancelled')::int as cancelled,
      count(*) filter (where settlement = 'unknown')::int as unknown,
      count(*) filter (where billing = 'priced')::int as priced,
      count(*) filter (where billing = 'unpriced')::int as unpriced,
      count(*) filter (where billing = 'released')::int as released,
      count(*) filter (where billing = 'unreported')::int as unreported,
      sum(input_tokens)::float8 as input,
      sum(cache_read_tokens)::float8 as cache_read,
      sum(cache_write_tokens)::float8 as cache_write,
      sum(output_tokens)::float8 as output,
      sum(known_usd) as known_usd,
      sum(known_usd) filter (where settlement <> 'ok') as wasted_usd,
      sum(estimated_usd) as estimated_usd,
      to_jsonb(${PERCENTILES} within group (order by latency_ms)) as latency_ms,
      to_jsonb(${PERCENTILES} within group (order by latency_ms) filter (where settlement = 'ok')) as answer_ms,
      to_jsonb(${PERCENTILES} within group (order by first_token_ms) filter (where settlement = 'ok')) as first_token_ms,
      sum(coalesce(${WAIT} + ${FIRST_HOLD}, ${WAIT}, ${FIRST_HOLD})) / 1000 as waiting_ms,
      count(*) filter (where delay_ms is null and ordinal < attempt_count - 1)::int as unrecorded_waits,
      count(*) filter (where retries_hidden)::int as retries_hidden
    from ${dispatches} join ${attempts} on ${OF_DISPATCH}
    where ${selectedAttempts(scope)}
    group by ${keys.names}`;
}
