import { type SQL, sql } from "drizzle-orm";
import { moveValue } from "@/lib/contract/filter";
import type { FallbackRow } from "@/lib/contract/schemas/spend";
import type { DomainsRow } from "@/lib/contract/schemas/totals";
import { DOMAINS, OUTCOMES, SETTLEMENTS } from "@/lib/core/ledger/words";
import type { Database } from "@/lib/server/db/database";
import { rowFilter, type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { readSummaries } from "@/lib/server/summaries/read";
import { DOMAINS_BY_LEG, MOVES } from "@/lib/server/summaries/retries";

export async function domains(db: Database, scope: Scope): Promise<DomainsRow[]> {
  const rows = await readSummaries(db, scope, async (tx, rowsOf) =>
    tx.execute<Omit<DomainsRow, "filter">>(sql`
      select jsonb_build_object('provider', provider, 'model', leg_model) as leg, sum(attempts)::int as attempts,
        jsonb_object_agg(domain, attempts) as domains
      from (
        select provider, leg_model, domain, sum(attempts) as attempts from ${await rowsOf(DOMAINS_BY_LEG)} as failed group by 1, 2, 3
      ) as counts group by provider, leg_model order by 2 desc, 1`),
  );
  return rows.map((row) => ({ ...row, filter: { domain: [...DOMAINS], ...rowFilter(scope.filter, { ...row.leg }) } }));
}

/** Each move from one leg to another within the selected dispatches. */
export async function fallbacks(db: Database, scope: Scope): Promise<FallbackRow[]> {
  const wanted = scope.filter.dispatch.move;
  const rows = await readSummaries(db, scope, async (tx, rowsOf) =>
    tx.execute<Omit<FallbackRow, "filter">>(sql`
      select jsonb_build_object('provider', left_provider, 'model', left_model) as "from",
        jsonb_build_object('provider', provider, 'model', leg_model) as "to", ${movesWhere(sql`true`)} as fallbacks,
        ${countsOf(sql`ended`, SETTLEMENTS)} as ended, ${countsOf(sql`outcome`, OUTCOMES)} as outcomes,
        ${movesWhere(sql`is_last`)} as dispatches, ${countsOf(sql`is_last and ended`, SETTLEMENTS)} as dispatches_ended,
        ${movesWhere(sql`is_last and outcome = 'failed'`)} as dispatches_failed
      from ${await rowsOf(MOVES)} as moved
      group by left_provider, left_model, provider, leg_model
      order by 3 desc, 1, 2`),
  );
  return rows.map((row) => {
    const route = moveValue(row.from, row.to);
    const move = wanted?.filter((value) => `${value} > `.startsWith(`${route} > `)) ?? [route];
    return { ...row, filter: { ...writtenFilter(scope.filter), move } };
  });
}

function movesWhere(condition: SQL): SQL {
  return sql`coalesce(sum(moves) filter (where ${condition}), 0)::int`;
}

function countsOf(value: SQL, words: readonly string[]): SQL {
  const pairs = words.map((word) => sql`${word}::text, ${movesWhere(sql`${value} = ${word}`)}`);
  return sql`jsonb_build_object(${sql.join(pairs, sql`, `)})`;
}
