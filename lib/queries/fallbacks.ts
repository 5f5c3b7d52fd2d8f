import { type SQL, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { attempts, dispatches } from "@/lib/db/schema";
import { OUTCOMES, SETTLEMENTS } from "@/lib/ledger/words";
import type { FallbackRow } from "@/lib/wire/spend";
import { OF_DISPATCH, selectedDispatches } from "./conditions";
import type { Scope } from "./scope";

/** Each move from one leg to another within the selected dispatches. Going back for a new pass is not one. */
export async function fallbacks(db: Database, scope: Scope): Promise<FallbackRow[]> {
  const rows = await db.execute<FallbackRow & Record<string, unknown>>(sql`
    with steps as (
      select dispatch_id, ordinal, outcome, reason, settlement,
        jsonb_build_object('provider', provider, 'model', leg_model) as leg
      from ${dispatches} join ${attempts} on ${OF_DISPATCH}
      where ${selectedDispatches(scope)} and attempt_count > 1
    ), neighbours as (
      select *, lag(leg) over in_order as previous_leg, lead(leg) over in_order as next_leg
      from steps window in_order as (partition by dispatch_id order by ordinal)
    ), stays as (
      select *, min(ordinal) filter (where next_leg is distinct from leg)
        over (partition by dispatch_id order by ordinal desc) as last_ordinal
      from neighbours
    )
    select arrival.previous_leg as "from", arrival.leg as "to", count(*)::int as fallbacks,
      ${countsOf(sql`last.settlement`, SETTLEMENTS)} as ended,
      ${countsOf(sql`arrival.outcome`, OUTCOMES)} as outcomes
    from stays as arrival
    join ${attempts} as last
      on last.project_id = ${scope.projectId} and last.dispatch_id = arrival.dispatch_id and last.ordinal = arrival.last_ordinal
    where arrival.previous_leg <> arrival.leg and arrival.reason <> 'endurance_retry'
    group by 1, 2
    order by 3 desc, 1, 2`);
  return [...rows];
}

function countsOf(value: SQL, words: readonly string[]): SQL {
  const pairs = words.map((word) => sql`${word}::text, count(*) filter (where ${value} = ${word})`);
  return sql`jsonb_build_object(${sql.join(pairs, sql`, `)})`;
}
