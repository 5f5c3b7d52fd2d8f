import { type SQL, sql } from "drizzle-orm";
import {
  FOLLOWING,
  movesOf,
  OF_DISPATCH,
  SEQUEL,
  selectedAttempts,
  selectedDispatches,
  TROUBLED,
  WAITED_MS,
} from "@/lib/server/filter/conditions";
import type { Summary } from "./summary";

/** Stops, by the leg of the last attempt. */
export const STOPS_BY_LEG: Summary = {
  name: "stops",
  keys: { provider: "text", leg_model: "text", stop: "text", stop_basis: "text" },
  sums: { dispatches: "int" },
  rows: (scope) => sql`
    select dispatches.started_at, provider, leg_model, stop, stop_basis, 1 as dispatches
    from dispatches left join attempts on ${OF_DISPATCH} and ordinal = attempt_count - 1
    where ${selectedDispatches(scope)} and stop is not null`,
};

/** What followed each Retry-After. */
export const WAITS: Summary = {
  name: "waits",
  keys: { requested_ms: "float8", actual_ms: "float8", sequel: "text" },
  sums: { attempts: "int" },
  rows: (scope) => sql`
    select attempts.dispatch_started_at as started_at, ${twoDigits(sql`attempts.retry_after_ms`)} as requested_ms,
      ${twoDigits(WAITED_MS)} as actual_ms, ${SEQUEL} as sequel, 1 as attempts
    from (
      select attempts.*, dispatches.started_at as dispatch_started_at from dispatches join attempts on ${OF_DISPATCH}
      where ${selectedAttempts(scope)} and retry_after_ms is not null
    ) as attempts left join attempts as following on ${FOLLOWING}`,
};

function twoDigits(ms: SQL): SQL {
  return sql`round((${ms})::numeric, 1 - floor(log(greatest(${ms}, 10)))::int)::float8`;
}

/** Moves from one leg to another. */
export const MOVES: Summary = {
  name: "moves",
  keys: {
    ...{ left_provider: "text", left_model: "text", provider: "text", leg_model: "text" },
    ...{ ended: "text", outcome: "text", is_last: "boolean" },
  },
  sums: { moves: "int" },
  rows: (scope) => sql`
    select started_at, outcome, moved.*, 1 as moves
    from dispatches, lateral (${movesOf(scope.filter.dispatch.move)}) as moved
    where ${selectedDispatches(scope)} and changed_leg`,
};

export const DOMAINS_BY_LEG: Summary = {
  name: "domains",
  keys: { provider: "text", leg_model: "text", domain: "text" },
  sums: { attempts: "int" },
  rows: (scope) => sql`
    select dispatches.started_at, provider, leg_model, domain, 1 as attempts
    from dispatches join attempts on ${OF_DISPATCH} where ${selectedAttempts(scope)} and ${TROUBLED} and domain is not null`,
};
