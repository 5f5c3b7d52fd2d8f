import { randomUUID } from "node:crypto";
import { and, eq } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { prices } from "@/lib/db/schema";
import { writeProject } from "@/lib/db/write";
import { LegworkError } from "@/lib/errors";
import { levelled, mapRates, type ProjectPrice } from "@/lib/pricing/price";
import { shown } from "@/lib/sources/validate";
import type { PriceReply, Repriced } from "@/lib/wire/price";
import { reprice } from "./reprice";
import { priceReply, projectPrices } from "./store";

type NewPrice = Omit<ProjectPrice, "id">;

/** Sets a price, in place of any with the same provider, model and date, and reprices what it covers. */
export function setPrice(db: Database, projectId: number, given: NewPrice): Promise<PriceReply & Repriced> {
  return writeProject(db, projectId, "alone", async (tx) => {
    const replaced = (await projectPrices(tx, projectId)).find((price) => slotOf(price) === slotOf(given));
    const price = { ...given, id: replaced?.id ?? randomUUID() };
    const row = { ...price, projectId, rates: mapRates((bucket) => price[bucket]) };
    await tx
      .insert(prices)
      .values(row)
      .onConflictDoUpdate({ target: [prices.projectId, prices.id], set: row });
    return { ...priceReply(price), repriced: await reprice(tx, projectId, price) };
  });
}

/** Deletes a price. Its attempts go to the next price in line, or become unpriced. */
export function deletePrice(db: Database, projectId: number, id: string): Promise<Repriced> {
  return writeProject(db, projectId, "alone", async (tx) => {
    const price = (await projectPrices(tx, projectId)).find((candidate) => candidate.id === id);
    if (!price)
      throw new LegworkError("not_found", `This project has no price ${shown(id)}; GET /api/v1/prices lists them.`);
    await tx.delete(prices).where(and(eq(prices.projectId, projectId), eq(prices.id, id)));
    return { repriced: await reprice(tx, projectId, price) };
  });
}

/** Prices every attempt again. This is how a newer catalogue reaches what is already stored. */
export function repriceAll(db: Database, projectId: number): Promise<Repriced> {
  return writeProject(db, projectId, "alone", async (tx) => ({ repriced: await reprice(tx, projectId) }));
}

function slotOf({ provider, model, effectiveFrom }: NewPrice): string {
  return JSON.stringify([provider && levelled(provider), levelled(model), effectiveFrom]);
}
