import type { Database } from "@/lib/db/database";
import { legKey } from "@/lib/ledger/leg";
import type { Domain } from "@/lib/ledger/words";
import type { DomainsRow } from "@/lib/wire/domains";
import { figuresBy } from "./figures";
import type { Scope } from "./scope";

export async function domains(db: Database, scope: Scope): Promise<DomainsRow[]> {
  const groups = await figuresBy(db, scope, ["provider", "model", "domain"]);
  groups.sort((a, b) => JSON.stringify(a.key).localeCompare(JSON.stringify(b.key)));
  const byLeg = new Map<string, DomainsRow>();
  for (const { key, totals } of groups) {
    const [provider, model, domain] = key as [string | null, string | null, Domain | null];
    if (domain === null) continue;
    const name = legKey({ provider, model });
    const row: DomainsRow = byLeg.get(name) ?? { leg: { provider, model }, attempts: 0, domains: {} };
    byLeg.set(name, row);
    row.attempts += totals.attempts;
    row.domains[domain] = totals.attempts;
  }
  return [...byLeg.values()].sort((a, b) => b.attempts - a.attempts);
}
