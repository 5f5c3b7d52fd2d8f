import { type SQL, sql } from "drizzle-orm";
import type { TrafficRule } from "@/lib/analysis/findings/findings";
import type { Failure } from "@/lib/analysis/findings/outage";
import { LEG_DOMAINS } from "@/lib/analysis/findings/spells";
import { PRESETS, TERMINAL_FAULTS } from "@/lib/core/retry";
import { isAnyOf } from "@/lib/server/db/bulk";
import {
  ATTEMPT_COLUMNS,
  DISPATCH_COLUMNS,
  FOLLOWING,
  OF_DISPATCH,
  STARTED_MS,
  selectedDispatches,
  TROUBLED,
} from "@/lib/server/filter/conditions";
import { QUARTER } from "@/lib/server/rollups/stale";
import { QUARTER_MS } from "@/lib/server/rollups/views";
import type { Summary } from "./summary";

/** Changes whenever a dispatch arrives, goes or is repriced. */
export const CONTENTS: Summary = {
  name: "contents",
  keys: {},
  sums: { dispatches: "int", hash: "numeric", usd: "numeric" },
  rows: (scope) => sql`
    select started_at, 1 as dispatches, total_usd as usd,
      hashtextextended(id || digest, (date_part('epoch', received_at) * 1000)::bigint) as hash
    from dispatches where ${selectedDispatches(scope)}`,
};

const BLAMES_LEG = sql`settlement in ('failed', 'unknown') and ${isAnyOf(sql`domain`, LEG_DOMAINS)}`;
const SENT_MS = sql`round(date_part('epoch', attempts.started_at) * 1000)::bigint`;

/** A failed probe as a list of JSON, with its `place` counted within its quarter hour. */
export const FAILURE_FIELDS = [
  ...(["id", "startedAt", "runtime", "outcome", "place", "probeMs", "probeEndMs", "nextMs"] as const),
  ...(["endMs", "answeredMs", "usd", "isUncosted", "lostMs", "isUntimed"] as const),
] satisfies (keyof Failure)[];

const FAILURE = sql`(
  select json_build_array(
    probes.id, started_ms, runtime, outcome, place, probe_ms, probe_end_ms, next_ms,
    max(sent_ms + coalesce(latency_ms, 0)) filter (where is_failure), min(sent_ms) filter (where is_answer and on_leg),
    trim_scale(sum(known_usd) filter (where is_failure or is_answer and not on_leg))::text,
    bool_or(billing in ('unpriced', 'unreported') and (is_failure or is_answer and not on_leg)),
    sum(coalesce(latency_ms + wait_ms, latency_ms, nullif(wait_ms, 0))) filter (where is_failure),
    bool_or(is_failure and latency_ms + wait_ms is null))
  from (
    select *, on_leg and ${BLAMES_LEG} as is_failure, settlement = 'ok' as is_answer from (
      select *, ${SENT_MS} as sent_ms, case when ordinal < attempt_count - 1 then delay_ms else 0 end as wait_ms,
        (provider, leg_model) is not distinct from (probes.provider, probes.leg_model) as on_leg
      from attempts where project_id = probes.project_id and dispatch_id = probes.id
    ) as own
  ) as marked)`;

/** Each dispatch's first attempt on each leg, leaving out those that say nothing of the leg's health. */
export const PROBES: Summary = {
  name: "probes",
  keys: {
    provider: "text",
    leg_model: "text",
    quarter: "int",
    pattern: "text",
    first_ms: "bigint",
    last_ms: "bigint",
    failures: "text",
  },
  sums: {},
  rows: (scope) => sql`
    select min(started_at) as started_at, provider, leg_model, quarter, min(probe_ms) as first_ms, max(probe_ms) as last_ms,
      string_agg(failed::int::text, '' order by place) as pattern,
      (json_agg(${FAILURE} order by place) filter (where failed))::text as failures
    from (
      select *, row_number() over in_order - 1 as place, lead(probe_ms) over in_order as next_ms from (
        select project_id, id, started_at, ${STARTED_MS} as started_ms, ${QUARTER} as quarter, runtime, outcome, attempt_count, first.*
        from dispatches, lateral (
          select distinct on (provider, leg_model) provider, leg_model, settlement <> 'ok' as failed,
            ${SENT_MS} as probe_ms, ${SENT_MS} + coalesce(latency_ms, 0) as probe_end_ms
          from attempts where ${OF_DISPATCH} and attempts.time_basis <> 'arrival' and (settlement = 'ok' or ${BLAMES_LEG})
          order by provider, leg_model, ordinal
        ) as first where ${selectedDispatches(scope)}
      ) as firsts window in_order as (partition by quarter, provider, leg_model order by probe_ms, id)
    ) as probes group by quarter, provider, leg_model`,
};

/** A dispatch's answer, with the model that its first attempt `asked` for. */
function answerOf(dispatch: string): SQL {
  return sql.raw(`lateral (
    select *, first_value(leg_model) over (order by ordinal) as asked from attempts
    where project_id = ${dispatch}.project_id and dispatch_id = ${dispatch}.id order by ordinal desc limit 1)`);
}

/**
 * Only a fallback within a dispatch is a switch. A program that asks for several models, or has several purposes, does so
 * by design, so the answers for each are followed apart. An answer that used the cache leaves its whole prompt there. The
 * new model pays for what it missed of that: first what it wrote to its own cache, and then fresh input.
 */
export const SWITCHES: Summary = {
  name: "switches",
  keys: {
    ...{ id: "text", started_ms: "bigint", runtime: "text", session_id: "text", cold_usd: "numeric" },
    ...{ left_provider: "text", left_model: "text", provider: "text", leg_model: "text" },
  },
  sums: {},
  rows: (scope) => sql`
    select dispatches.started_at, dispatches.id, ${STARTED_MS}::bigint as started_ms, runtime, session_id,
      before.provider as left_provider, before.leg_model as left_model, answer.provider, answer.leg_model,
      case when missed is not null and answer.input_tokens is not null then trim_scale(0.000001 * (
        written * (coalesce(rate ->> 'cache_write', rate ->> 'input')::numeric - (rate ->> 'cache_read')::numeric)
        + least(missed - written, answer.input_tokens) * ((rate ->> 'input')::numeric - (rate ->> 'cache_read')::numeric)
      )) end as cold_usd
    from (select * from dispatches where ${selectedDispatches(scope)} and changed_leg and outcome = 'ok') as dispatches
    cross join ${answerOf("dispatches")} as answer
    cross join lateral (
      select theirs.* from (
        select project_id, id from dispatches as other
        where other.project_id = dispatches.project_id and other.session_id = dispatches.session_id
          and other.purpose is not distinct from dispatches.purpose and other.outcome = 'ok'
          and other.started_at <= dispatches.started_at and (other.started_at < dispatches.started_at or other.id < dispatches.id)
        order by other.started_at desc, other.id desc offset 0
      ) as earlier, ${answerOf("earlier")} as theirs where theirs.asked = answer.asked limit 1
    ) as before
    cross join lateral (
      select missed, least(missed, coalesce(answer.cache_write_tokens, 0)) as written from (
        select case when before.cache_read_tokens > 0 or before.cache_write_tokens > 0 then greatest(0,
          coalesce(before.input_tokens, 0) + coalesce(before.cache_read_tokens, 0) + coalesce(before.cache_write_tokens, 0)
          - coalesce(answer.cache_read_tokens, 0)) end as missed
      ) as prompt
    ) as tokens
    left join rates on rates.project_id = dispatches.project_id and rates.id = answer.rate_id
    where answer.leg_model <> answer.asked and answer.leg_model <> before.leg_model`,
};

/** Refusals for a rate limit. */
export const REFUSALS: Summary = {
  name: "refusals",
  keys: { provider: "text", leg_model: "text", quarter: "int" },
  sums: { refusals: "int" },
  rows: (scope) => sql`
    select dispatches.started_at, provider, leg_model, floor(${STARTED_MS} / ${QUARTER_MS})::int as quarter, 1 as refusals
    from dispatches join attempts on ${OF_DISPATCH}
    where ${selectedDispatches(scope)} and ${TROUBLED} and status = 429 and fault is null`,
};

/** The waits that runtimes chose before a first retry, in bins that are 5% apart. */
export const FIRST_WAITS: Summary = {
  name: "first waits",
  keys: { runtime: "text", backoff: "text", bin: "int" },
  sums: { waits: "int" },
  rows: (scope) => sql`
    select dispatches.started_at, runtime, floor(20 * ln(attempts.delay_ms + 0.001))::int as bin, 1 as waits,
      concat_ws(' ', policy ->> 'preset', policy #>> '{backoff,initial_ms}', policy #>> '{backoff,jitter}') as backoff
    from (select * from dispatches where ${selectedDispatches(scope)} and attempt_count > 1) as dispatches
    join attempts on ${OF_DISPATCH} and ordinal = 0 join attempts as following on ${FOLLOWING}
    where attempts.delay_ms is not null and attempts.retry_after_ms is null
      and following.reason not in ('route_fallback', 'endurance_retry')
      and (following.provider, following.leg_model) is not distinct from (attempts.provider, attempts.leg_model)`,
};

function hasAttempt(condition: SQL): SQL {
  return sql`exists (select from attempts where ${OF_DISPATCH} and ${condition})`;
}

/** A limit that the dispatch's policy declares, itself or by its preset. */
function declared(key: "max_retries" | "attempt_ceiling"): SQL {
  const presets = Object.entries(PRESETS).map(([name, preset]) => `when '${name}' then ${preset[key]}`);
  return sql.raw(`coalesce((policy ->> '${key}')::numeric, case policy ->> 'preset' ${presets.join(" ")} end)`);
}

/** A rule that judges each dispatch by itself can fire only on one that meets its condition here. */
const SUSPECT_IF = {
  retry_after_ignored: sql`attempt_count > 1
    and ${hasAttempt(sql`retry_after_ms is not null and ${ATTEMPT_COLUMNS.wait} = 'too_soon'`)}`,
  hopeless_retries: sql`attempt_count > 1 and ${hasAttempt(sql`ordinal < attempt_count - 1 and settlement <> 'ok' and (
    ${isAnyOf(sql`fault`, TERMINAL_FAULTS)} or domain in ('request', 'context') or status between 400 and 422 and status <> 408)`)}`,
  stacked_retries: sql`attempt_count > 1 and policy is not null and (
    attempt_count > ${declared("attempt_ceiling")} or attempt_count > ${declared("max_retries")} + 1 and exists (
      select from attempts where ${OF_DISPATCH} group by provider, leg_model having count(*) > ${declared("max_retries")} + 1)
    or ${hasAttempt(sql`reason = 'endurance_retry'`)})`,
  cap_too_short: sql`stop = 'retry_after'`,
  unpriced_model: hasAttempt(sql`billing = 'unpriced' and (cost_details is null or
    cost_details @? '$.gaps[*] ? (@.cause == "no_price" || @.cause == "no_rate")')`),
  hidden_retries: sql`retries_hidden or outcome = 'failed' and (
    stop = 'max_retries' and stop_basis = 'reported' and attempt_count <= ${declared("max_retries")}
    or ${hasAttempt(sql`(error ~* 'after \\d|retried' or attempt_count = 1 and status in (429, 503, 529))`)})`,
} satisfies Partial<Record<TrafficRule, SQL>>;

export type SuspectRule = keyof typeof SUSPECT_IF;

/** A summary for each of those rules. A dispatch's runtime and first leg roughly tell one finding from another. */
export const SUSPECTS = Object.fromEntries(
  Object.entries(SUSPECT_IF).map(([rule, condition]): [string, Summary] => [
    rule,
    {
      name: rule,
      keys: { id: "text", subject: "int" },
      sums: {},
      highest: { at_ms: "bigint" },
      rows: (scope) => sql`
        select started_at, id, ${STARTED_MS}::bigint as at_ms, hashtext(concat(runtime, ${DISPATCH_COLUMNS.first_leg})) as subject
        from dispatches where ${selectedDispatches(scope)} and (${condition})`,
    },
  ]),
) as Record<SuspectRule, Summary>;
