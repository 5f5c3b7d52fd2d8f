import { type SQL, sql } from "drizzle-orm";
import { moveValue } from "@/lib/contract/filter";
import type { FallbackRow } from "@/lib/contract/schemas/spend";
import type { DomainsRow } from "@/lib/contract/schemas/totals";
import { legKey } from "@/lib/core/ledger/leg";
import { DOMAINS, type Domain, OUTCOMES, SETTLEMENTS } from "@/lib/core/ledger/words";
import type { Database } from "@/lib/server/db/database";
import { rowFilter, type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { readSummaries } from "@/lib/server/summaries/read";
import { MOVES } from "@/lib/server/summaries/retries";
import { figuresBy } from "./figures";

export async function domains(db: Database, scope: Scope): Promise<DomainsRow[]> {
  const groups = await figuresBy(db, scope, ["provider", "model", "domain"]);
  groups.sort((a, b) => JSON.stringify(a.key).localeCompare(JSON.stringify(b.key)));
  const byLeg = new Map<string, DomainsRow>();
  for (const { key, totals } of groups) {
    const [provider, model, domain] = key as [string | null, string | null, Domain | null];
    if (domain === null) continue;
    const name = legKey({ provider, model });
    const filter = { domain: [...DOMAINS], ...rowFilter(scope.filter, { provider, model }) };
    const row: DomainsRow = byLeg.get(name) ?? { leg: { provider, model }, attempts: 0, domains: {}, filter };
    byLeg.set(name, row);
    row.attempts += totals.attempts;
    row.domains[domain] = totals.attempts;
  }
  return [...byLeg.values()].sort((a, b) => b.attempts - a.attempts);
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
