import { and, type Column, eq, gte, ilike, inArray, isNotNull, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { ATTEMPT_DIMENSIONS, DISPATCH_DIMENSIONS } from "@/lib/contract/filter";
import { WAIT_SLACK } from "@/lib/core/ledger/sequel";
import { isAnyOf } from "@/lib/server/db/bulk";
import { attempts, dispatches } from "@/lib/server/db/schema";
import type { Filter, Scope } from "./filter";

/** Joins an attempt to the one after it, as `following`. */
export const FOLLOWING = sql`following.project_id = ${attempts.projectId}
  and following.dispatch_id = ${attempts.dispatchId} and following.ordinal = ${attempts.ordinal} + 1`;

const GAP_MS = sql`(extract(epoch from following.started_at - attempts.started_at) * 1000)::float8 - coalesce(attempts.latency_ms, 0)`;

/** Over an attempt and `following`, these two say what `waitBetween` and `sequelOf` do. */
export const WAITED_MS = sql`case
  when attempts.time_basis = 'reported' and following.time_basis = 'reported' and ${GAP_MS} >= 0
    and (attempts.latency_ms is not null or attempts.delay_ms is null) then greatest(${GAP_MS}, attempts.delay_ms)
  else attempts.delay_ms end`;

export const SEQUEL = sql`case
  when following.ordinal is null then 'gave_up'
  when following.reason = 'route_fallback'
    or (following.provider, following.leg_model) is distinct from (attempts.provider, attempts.leg_model) then 'moved_on'
  when ${WAITED_MS} is null then 'unrecorded'
  when attempts.retry_after_ms - ${WAITED_MS} > greatest(${WAIT_SLACK.ms}, ${WAIT_SLACK.share}::float8 * attempts.retry_after_ms)
    then 'too_soon'
  else 'honoured' end`;

export const USED_CACHE = sql`(cache_read_tokens > 0 or cache_write_tokens > 0)`;

/** Why an attempt's cost is unknown. One with several gaps counts under its first. */
const GAP = sql`case
  when billing not in ('unpriced', 'unreported') then null
  when cost_details is not null then concat_ws(':', cost_details #>> '{gaps,0,cause}', cost_details #>> '{gaps,0,subject}')
  when billing = 'unpriced' and rate_id is null then 'no_price'
  when billing = 'unpriced' and (input_tokens is null or output_tokens is null) then 'missing_count'
  when billing = 'unpriced' then 'no_rate'
  when settlement = 'ok' then 'no_usage'
  when settlement = 'cancelled' then 'cancelled'
  else 'unsettled' end`;

/** Joins attempts to their dispatch. */
export const OF_DISPATCH = sql`${attempts.projectId} = ${dispatches.projectId} and ${attempts.dispatchId} = ${dispatches.id}`;

/** It must agree with `legValue`. */
function legText(provider: string, model: string): SQL {
  return sql.raw(`concat(replace(${provider}, '/', '%2f'), '/', ${model})`);
}

function legAt(ordinal: SQL): SQL {
  return sql`(select ${legText("provider", "leg_model")} from ${attempts} where ${OF_DISPATCH} and ordinal = ${ordinal})`;
}

function hasSibling(condition: SQL): SQL {
  return sql`exists (
    select from ${attempts} as other
    where other.project_id = ${attempts.projectId} and other.dispatch_id = ${attempts.dispatchId} and ${condition})`;
}

/** The dimensions that no column holds. */
const WORKED_OUT = {
  rescued: sql`(${dispatches.outcome} = 'ok' and ${dispatches.attemptCount} > 1)::text`,
  first_leg: legAt(sql`0`),
  last_leg: legAt(sql`${dispatches.attemptCount} - 1`),
  wait: sql`case when ${attempts.retryAfterMs} is not null
    then coalesce((select ${SEQUEL} from ${attempts} as following where ${FOLLOWING}), 'gave_up') end`,
  gap: GAP,
  cached: sql`(${USED_CACHE} is true)::text`,
  retried: sql`(${attempts.settlement} <> 'ok' and ${hasSibling(sql`other.ordinal = ${attempts.ordinal} + 1`)})::text`,
  on_fallback: sql`${hasSibling(
    sql`other.ordinal = 0 and (other.provider, other.leg_model) is distinct from (${attempts.provider}, ${attempts.legModel})`,
  )}::text`,
};

const workedOut = (key: string) => WORKED_OUT[key as keyof typeof WORKED_OUT];

export const DISPATCH_COLUMNS: Record<string, Column | SQL> = Object.fromEntries(
  Object.entries(DISPATCH_DIMENSIONS).map(([key, one]) => [
    key,
    "field" in one ? dispatches[one.field] : workedOut(key),
  ]),
);

/** A dispatch with no attempts is grouped under null. */
const ofAnAttempt = (value: SQL) => sql`case when ${attempts.ordinal} is not null then ${value} end`;

export const ATTEMPT_COLUMNS: Record<string, Column | SQL> = Object.fromEntries(
  Object.entries(ATTEMPT_DIMENSIONS).map(([key, one]) => [
    key,
    "field" in one ? attempts[one.field] : ofAnAttempt(workedOut(key)),
  ]),
);

/**
 * A dispatch's moves from one leg to another, or those of them that are wanted. Going back for a new pass is not one.
 * `ended` is how the last attempt on the new leg settled, and `is_last` marks the last time that it made that move.
 */
export function movesOf(wanted?: readonly string[]): SQL {
  const withEnding = sql`case when is_last then route || ' > ' || ended end`;
  return sql`
    select * from (
      select *, ordinal = max(ordinal) over (partition by route) as is_last
      from (
        select *, lead(left_settlement, 1, last_settlement) over (order by ordinal) as ended,
          ${legText("left_provider", "left_model")} || ' > ' || ${legText("provider", "leg_model")} as route
        from (
          select ordinal, reason, provider, leg_model,
            lag(provider) over in_order as left_provider, lag(leg_model) over in_order as left_model,
            lag(settlement) over in_order as left_settlement, last_value(settlement) over in_order as last_settlement
          from ${attempts} where ${OF_DISPATCH}
          window in_order as (order by ordinal rows between unbounded preceding and unbounded following)
        ) as steps
        where left_settlement is not null and (provider, leg_model) is distinct from (left_provider, left_model)
      ) as changes
      where reason <> 'endurance_retry'
    ) as moves
    where ${wanted ? or(isAnyOf(sql`route`, wanted), isAnyOf(withEnding, wanted)) : sql`true`}`;
}

/** A tag's value. An empty one counts as missing, since a filter writes both the same way. */
export function tagValue(tags: Column, key: string): SQL {
  return sql`nullif(${tags} ->> ${key}::text, '')`;
}

/** Written as containment, which the index on tags serves. */
export function tagged(tags: Column, key: string, wanted: readonly string[]): SQL | undefined {
  const holds = (value: string) => sql`${tags} @> ${JSON.stringify({ [key]: value })}::text::jsonb`;
  return or(...wanted.map((value) => (value === "" ? isNull(tagValue(tags, key)) : holds(value))));
}

/** The project, and the filter's conditions on the dispatch itself. */
export function dispatchCondition({ projectId, filter, foundIds = [], only }: Scope): SQL {
  const { move, finding } = filter.dispatch;
  return all(
    eq(dispatches.projectId, projectId),
    ...withinRange(dispatches.startedAt, filter),
    ...matchingEach(DISPATCH_COLUMNS, filter.dispatch),
    ...filter.tags.map(([key, values]) => tagged(dispatches.tags, key, values)),
    move && sql`${dispatches.changedLeg} and exists (${movesOf(move)})`,
    // This follows from the condition on the attempt, and spares a look at every other dispatch.
    filter.attempt.on_fallback?.every((value) => value === "true") ? sql`${dispatches.changedLeg}` : undefined,
    finding && isAnyOf(dispatches.id, foundIds),
    only && sql`(${only})`,
  );
}

/** The filter's conditions on one attempt, or undefined if it has none. */
export function attemptCondition({ attempt }: Filter): SQL | undefined {
  const searches = attempt.q?.map((text) => ilike(attempts.error, containing(text))) ?? [];
  // These follow from a sequel's or a gap's having a value, but Postgres needs them said to use the index.
  const wasAskedToWait = attempt.wait?.every(Boolean) ? isNotNull(attempts.retryAfterMs) : undefined;
  const isUncosted = attempt.gap?.every(Boolean) ? sql`billing in ('unpriced', 'unreported')` : undefined;
  return and(wasAskedToWait, isUncosted, ...matchingEach(ATTEMPT_COLUMNS, attempt), or(...searches));
}

/** The dispatches that a scope selects: those that match, and have an attempt that does. */
export function selectedDispatches(scope: Scope): SQL {
  const onAttempt = attemptCondition(scope.filter);
  return all(
    dispatchCondition(scope),
    onAttempt && sql`exists (select from ${attempts} where ${OF_DISPATCH} and ${onAttempt})`,
  );
}

/** Over dispatches joined to their attempts, the attempts that a scope selects. */
export function selectedAttempts(scope: Scope): SQL {
  return all(dispatchCondition(scope), attemptCondition(scope.filter));
}

/** Any other dispatch was answered at once, so looking for failures among these spares most look-ups of attempts. */
export const TROUBLED = sql`(attempt_count > 1 or outcome <> 'ok')`;

/** The start of a dispatch, in epoch milliseconds. */
export const STARTED_MS = sql`round(date_part('epoch', ${dispatches.startedAt}) * 1000)`;

export function withinRange(column: Column, { from, to }: Pick<Filter, "from" | "to">): (SQL | undefined)[] {
  return [from === null ? undefined : gte(column, from), to === null ? undefined : lt(column, to)];
}

export function matching(value: Column | SQL, wanted: readonly string[] | undefined): SQL | undefined {
  if (!wanted) return undefined;
  const named = wanted.filter((text) => text !== "");
  return or(inArray(sql`${value}`, named), wanted.includes("") ? isNull(value) : undefined);
}

/** As a pattern, because Postgres can estimate how many rows match one. */
function containing(text: string): string {
  return `%${text.replace(/[\\%_]/g, "\\$&")}%`;
}

function matchingEach(
  columns: Record<string, Column | SQL>,
  wanted: Partial<Record<string, string[]>>,
): (SQL | undefined)[] {
  return Object.entries(columns).map(([key, column]) => matching(column, wanted[key]));
}

function all(first: SQL, ...rest: (SQL | undefined)[]): SQL {
  return and(first, ...rest) ?? first;
}
