import type { Provider } from "@pydantic/genai-prices";
import { asc, eq, sql } from "drizzle-orm";
import { digestOf } from "@/lib/base/digest";
import { formatInstant } from "@/lib/base/units";
import type { PriceReply } from "@/lib/contract/schemas/price";
import type { Attempt } from "@/lib/core/ledger/dispatch";
import { BUNDLED } from "@/lib/core/pricing/catalogue";
import { type AppliedRate, allRatesOf, type ProjectPrice } from "@/lib/core/pricing/price";
import { type Declaration, type PriceBook, type Pricing, priceBook } from "@/lib/core/pricing/price-book";
import { type CostColumns, storedUsd } from "@/lib/server/db/attempt-rows";
import { inline, insertNew } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { catalogues, declarations, prices, rates } from "@/lib/server/db/schema";

/** A loaded catalogue is a megabyte of JSON, so each process keeps the few that it last read, by digest. */
const parsedCatalogues = new Map<string, Provider[]>();
const MOST_CATALOGUES = 8;

/** All that decides a project's prices. Most projects have set nothing, and that takes one query to learn. */
export async function pricingOf(db: Database, projectId: number): Promise<Pricing> {
  const isOwn = sql`project_id = ${inline(projectId)}`;
  const [held] = await db.execute<{ priced: boolean; declared: boolean; digest: string | null }>(sql`
    select exists (select from ${prices} where ${isOwn}) as priced,
      exists (select from ${declarations} where ${isOwn}) as declared,
      (select digest from ${catalogues} where ${isOwn} and ${IS_NEWER}) as digest`);
  return {
    prices: held?.priced ? await projectPrices(db, projectId) : [],
    declarations: held?.declared ? await projectDeclarations(db, projectId) : [],
    catalogue: held?.digest ? await loadedCatalogue(db, projectId, held.digest) : undefined,
  };
}

/** A catalogue that was loaded before the bundled one was published gives way to it. */
export const IS_NEWER = sql<boolean>`${catalogues.loadedAt} >= ${BUNDLED.date}::text::date`.inlineParams();

async function loadedCatalogue(db: Database, projectId: number, digest: string): Promise<Pricing["catalogue"]> {
  const known = parsedCatalogues.get(digest);
  if (known) return { digest, providers: known };
  const [row] = await db.select().from(catalogues).where(eq(catalogues.projectId, projectId));
  if (!row) return undefined;
  const providers: Provider[] = JSON.parse(row.providers);
  if (parsedCatalogues.size >= MOST_CATALOGUES) parsedCatalogues.clear();
  parsedCatalogues.set(row.digest, providers);
  return { digest: row.digest, providers };
}

/** Equal where two pricings would give the same costs. */
export function identityOf({ catalogue, ...own }: Pricing): unknown {
  return [own, catalogue?.digest];
}

export async function projectPrices(db: Database, projectId: number): Promise<ProjectPrice[]> {
  const rows = await db
    .select()
    .from(prices)
    .where(eq(prices.projectId, projectId))
    .orderBy(asc(prices.model), asc(prices.provider), asc(prices.effectiveFrom));
  return rows.map(({ projectId: _, rates, ...price }) => ({ ...price, ...rates }));
}

export async function projectDeclarations(db: Database, projectId: number): Promise<Declaration[]> {
  const rows = await db
    .select()
    .from(declarations)
    .where(eq(declarations.projectId, projectId))
    .orderBy(asc(declarations.subject), asc(declarations.provider), asc(declarations.cause));
  return rows.map(({ projectId: _, factor, ...declaration }) => ({ ...declaration, factor: storedUsd(factor) }));
}

export function priceReply(price: ProjectPrice): PriceReply {
  const { id, provider, model, effectiveFrom, tiers } = price;
  return { id, provider, model, effective_from: formatInstant(effectiveFrom), ...allRatesOf(price), tiers };
}

/** Prices attempts within one transaction, and remembers which rates it used. */
export interface Pricer {
  book: PriceBook;
  columnsFor(attempt: Attempt): CostColumns;
  /** Call before committing, so that each attempt's rate can be looked up. */
  saveRates(): Promise<void>;
}

/** The caller holds the project's lock. */
export async function pricerFor(tx: Database, projectId: number, pricing?: Pricing): Promise<Pricer> {
  const book = priceBook(pricing ?? (await pricingOf(tx, projectId)));
  const used = new Map<AppliedRate, typeof rates.$inferSelect>();

  function idOf(rate: AppliedRate | null): string | null {
    if (rate === null) return null;
    const row = used.get(rate) ?? { projectId, id: digestOf(rate).slice(0, 16), rate };
    used.set(rate, row);
    return row.id;
  }

  return {
    book,
    columnsFor(attempt) {
      const { cost, usage } = book.billOf(attempt);
      return {
        billing: cost.billing,
        knownUsd: "knownUsd" in cost ? cost.knownUsd : null,
        estimatedUsd: "estimatedUsd" in cost ? (cost.estimatedUsd ?? null) : null,
        rateId: "rate" in cost ? idOf(cost.rate) : null,
        costDetails: "details" in cost ? (cost.details ?? null) : null,
        inputTokens: usage?.input ?? null,
        cacheReadTokens: usage?.cacheRead ?? null,
        cacheWriteTokens: usage?.cacheWrite ?? null,
        cacheWrite1hTokens: usage?.cacheWrite1h ?? null,
        outputTokens: usage?.output ?? null,
        reasoningTokens: usage?.reasoning ?? null,
      };
    },
    async saveRates() {
      const rows = [...used.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
      if (rows.length > 0) await tx.execute(insertNew(rates, rows));
    },
  };
}
