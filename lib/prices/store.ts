import { asc, eq } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { prices } from "@/lib/db/schema";
import { mapRates, type ProjectPrice } from "@/lib/pricing/price";
import { formatInstant } from "@/lib/wire/instant";
import type { PriceReply } from "@/lib/wire/price";

export async function projectPrices(db: Database, projectId: number): Promise<ProjectPrice[]> {
  const rows = await db
    .select()
    .from(prices)
    .where(eq(prices.projectId, projectId))
    .orderBy(asc(prices.model), asc(prices.provider), asc(prices.effectiveFrom));
  return rows.map(({ projectId: _, rates, ...price }) => ({ ...price, ...rates }));
}

export function priceReply(price: ProjectPrice): PriceReply {
  const { id, provider, model, effectiveFrom, tiers } = price;
  return { id, provider, model, effective_from: formatInstant(effectiveFrom), ...mapRates((b) => price[b]), tiers };
}
