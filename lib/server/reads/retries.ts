import { sql } from "drizzle-orm";
import { legValue } from "@/lib/contract/filter";
import type { Sequel } from "@/lib/contract/names";
import type { BreakdownRow, LegStopRow, ReachRow, RetriesReply, WaitRow } from "@/lib/contract/schemas/totals";
import type { Database } from "@/lib/server/db/database";
import { filterFor, type Scope } from "@/lib/server/filter/filter";
import { type RowsOf, readSummaries } from "@/lib/server/summaries/read";
import { STOPS_BY_LEG, WAITS } from "@/lib/server/summaries/retries";
import { breakdown } from "./figures";

type WaitCount = Omit<WaitRow, "too_soon"> & { sequel: Sequel };

export async function retries(db: Database, scope: Scope): Promise<RetriesReply> {
  const reach = reachIn(await breakdown(db, scope, "attempts"));
  return readSummaries(db, scope, async (tx, rowsOf) => ({
    reach,
    stops_by_leg: await stopsByLeg(tx, scope, rowsOf),
    waits: await waits(tx, rowsOf),
  }));
}

/** A dispatch of n attempts reached each of the first n, and ended on the last. */
function reachIn(groups: readonly BreakdownRow[]): ReachRow[] {
  const byLength = new Map(groups.map((group) => [Number(group.key.attempts), group]));
  const rows: ReachRow[] = [];
  let reached = 0;
  for (let attempt = Math.max(0, ...byLength.keys()); attempt > 0; attempt -= 1) {
    const ended = byLength.get(attempt);
    const stopped = Object.values(ended?.stops ?? {}).reduce((sum, count) => sum + count, 0);
    reached += ended?.dispatches ?? 0;
    rows.push({ attempt, reached, answered: ended?.outcomes.ok ?? 0, stopped });
  }
  return rows.reverse();
}

async function stopsByLeg(tx: Database, scope: Scope, rowsOf: RowsOf): Promise<LegStopRow[]> {
  const rows = await tx.execute<Omit<LegStopRow, "filter">>(sql`
    select jsonb_build_object('provider', provider, 'model', leg_model) as leg,
      stop, stop_basis as basis, sum(dispatches)::int as dispatches
    from ${await rowsOf(STOPS_BY_LEG)} as stops
    group by provider, leg_model, stop, stop_basis
    order by 4 desc, provider, leg_model, stop, stop_basis`);
  return rows.map(({ leg, stop, ...row }) => {
    // A dispatch with no attempt has no last leg, and shares its row with those whose leg has no name.
    const last_leg = leg.provider || leg.model ? [legValue(leg)] : [legValue(leg), ""];
    return { leg, stop, ...row, filter: filterFor(scope.filter, { stop, last_leg }) ?? {} };
  });
}

async function waits(tx: Database, rowsOf: RowsOf): Promise<RetriesReply["waits"]> {
  const counts = await tx.execute<WaitCount>(sql`
    select requested_ms, actual_ms, sequel, sum(attempts)::int as count
    from ${await rowsOf(WAITS)} as waits group by 1, 2, 3 order by 1, 2, 3`);

  const totals = { honoured: 0, too_soon: 0, unrecorded: 0, moved_on: 0, gave_up: 0 };
  for (const { sequel, count } of counts) totals[sequel] += count;
  const measured = counts.filter(({ sequel }) => sequel === "honoured" || sequel === "too_soon");
  return { rows: measured.map(({ sequel, ...wait }) => ({ ...wait, too_soon: sequel === "too_soon" })), ...totals };
}
