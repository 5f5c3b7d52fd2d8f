import { and, type SQL, sql } from "drizzle-orm";
import { type Database, readTogether } from "@/lib/db/database";
import { attempts, dispatches } from "@/lib/db/schema";
import type { LegStopRow, ReachRow, RetriesReply, Sequel, WaitRow } from "@/lib/wire/retries";
import { attemptCondition, dispatchCondition, OF_DISPATCH, SEQUEL, selectedDispatches } from "./conditions";
import type { Scope } from "./scope";

type WaitCount = Omit<WaitRow, "too_soon"> & { sequel: Sequel };

export function retries(db: Database, scope: Scope): Promise<RetriesReply> {
  return readTogether(db, async (tx) => ({
    reach: await reach(tx, scope),
    stops_by_leg: await stopsByLeg(tx, scope),
    waits: await waits(tx, scope),
  }));
}

async function reach(tx: Database, scope: Scope): Promise<ReachRow[]> {
  const rows = await tx.execute<ReachRow & Record<string, unknown>>(sql`
    select ordinal + 1 as attempt, count(*)::int as reached,
      count(*) filter (where ordinal = attempt_count - 1 and outcome = 'ok')::int as answered,
      count(*) filter (where ordinal = attempt_count - 1 and stop is not null)::int as stopped
    from ${dispatches} join ${attempts} on ${OF_DISPATCH}
    where ${selectedDispatches(scope)}
    group by ordinal order by ordinal`);
  return [...rows];
}

async function stopsByLeg(tx: Database, scope: Scope): Promise<LegStopRow[]> {
  const rows = await tx.execute<LegStopRow & Record<string, unknown>>(sql`
    select jsonb_build_object('provider', provider, 'model', leg_model) as leg,
      stop, stop_basis as basis, count(*)::int as dispatches
    from ${dispatches} left join ${attempts} on ${OF_DISPATCH} and ordinal = attempt_count - 1
    where ${selectedDispatches(scope)} and stop is not null
    group by provider, leg_model, stop, stop_basis
    order by 4 desc, provider, leg_model, stop, stop_basis`);
  return [...rows];
}

async function waits(tx: Database, scope: Scope): Promise<RetriesReply["waits"]> {
  const counts = await tx.execute<WaitCount>(sql`
    select ${twoDigits(sql`attempts.retry_after_ms`)} as requested_ms, ${twoDigits(sql`attempts.delay_ms`)} as actual_ms,
      ${SEQUEL} as sequel,
      count(*)::int as count
    from ${dispatches} join ${attempts} on ${OF_DISPATCH}
    where ${and(dispatchCondition(scope), attemptCondition(scope.filter))} and attempts.retry_after_ms is not null
    group by 1, 2, 3 order by 1, 2, 3`);

  const totals = { honoured: 0, too_soon: 0, unrecorded: 0, moved_on: 0, gave_up: 0 };
  for (const { sequel, count } of counts) totals[sequel] += count;
  const measured = counts.filter(({ sequel }) => sequel === "honoured" || sequel === "too_soon");
  return { rows: measured.map(({ sequel, ...wait }) => ({ ...wait, too_soon: sequel === "too_soon" })), ...totals };
}

function twoDigits(ms: SQL): SQL {
  return sql`round(${ms}::numeric, 1 - floor(log(greatest(${ms}, 10)))::int)::float8`;
}
