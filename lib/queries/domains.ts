import { and, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { attempts, dispatches } from "@/lib/db/schema";
import type { DomainsRow } from "@/lib/wire/domains";
import { attemptCondition, dispatchCondition, OF_DISPATCH } from "./conditions";
import type { Scope } from "./scope";

export async function domains(db: Database, scope: Scope): Promise<DomainsRow[]> {
  const rows = await db.execute<DomainsRow & Record<string, unknown>>(sql`
    select jsonb_build_object('provider', provider, 'model', leg_model) as leg,
      sum(count)::int as attempts, jsonb_object_agg(domain, count) as domains
    from (
      select provider, leg_model, domain, count(*)::int as count
      from ${dispatches} join ${attempts} on ${OF_DISPATCH}
      where ${and(dispatchCondition(scope), attemptCondition(scope.filter))} and domain is not null
      group by provider, leg_model, domain
    ) as counted
    group by provider, leg_model
    order by 2 desc, provider, leg_model`);
  return [...rows];
}
