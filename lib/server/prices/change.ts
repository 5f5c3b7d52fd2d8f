import { randomUUID } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { digestOf } from "@/lib/base/digest";
import { LegworkError } from "@/lib/base/errors";
import type { Step } from "@/lib/contract/progress";
import type { PriceReply, Repriced } from "@/lib/contract/schemas/price";
import { shown } from "@/lib/contract/schemas/validate";
import { legName } from "@/lib/core/ledger/leg";
import { allRatesOf, levelled, type ProjectPrice } from "@/lib/core/pricing/price";
import type { Declaration } from "@/lib/core/pricing/price-book";
import { type Database, readTogether } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { declarations, prices } from "@/lib/server/db/schema";
import { EVERY_ATTEMPT, previewRepricing, reachOf, reachOfDeclaring, reprice } from "./reprice";
import { priceReply, pricingOf } from "./store";

type NewPrice = Omit<ProjectPrice, "id">;

/** The price that goes and the price that comes. Either may be missing. */
interface Swap {
  before?: ProjectPrice;
  after?: ProjectPrice;
}

export interface Options {
  /** Says what would change, and changes nothing. */
  dryRun: boolean;
  step: Step;
}

/** Adds a price. One with the same provider, model and date is replaced, or without `replace`, refuses it. */
export async function setPrice(
  db: Database,
  projectId: number,
  given: NewPrice,
  options: Options & { replace: boolean },
) {
  return withPrice(
    await swap(db, projectId, options, (all) => {
      const before = all.find((price) => slotOf(price) === slotOf(given));
      if (before && !options.replace) throw taken(before);
      return { before, after: { ...given, id: before?.id ?? randomUUID() } };
    }),
  );
}

/** Changes a price in place, its model and date too. */
export async function editPrice(db: Database, projectId: number, id: string, given: NewPrice, options: Options) {
  return withPrice(
    await swap(db, projectId, options, (all) => {
      const before = priceWithId(all, id);
      const other = all.find((price) => price !== before && slotOf(price) === slotOf(given));
      if (other) throw taken(other);
      return { before, after: { ...given, id } };
    }),
  );
}

/** Deletes a price. Its attempts go to the next price in line, or become unpriced. */
export async function deletePrice(db: Database, projectId: number, id: string, options: Options): Promise<Repriced> {
  return (await swap(db, projectId, options, (all) => ({ before: priceWithId(all, id) }))).repriced;
}

/** Prices every attempt again. This is how a newer catalogue reaches what is already stored. */
export function repriceAll(db: Database, projectId: number, { dryRun, step }: Options): Promise<Repriced> {
  if (!dryRun) return writeProject(db, projectId, "alone", (tx) => reprice(tx, projectId, EVERY_ATTEMPT, step));
  return readTogether(db, async (tx) =>
    previewRepricing(tx, projectId, await pricingOf(tx, projectId), EVERY_ATTEMPT, step),
  );
}

function swap<Chosen extends Swap>(
  db: Database,
  projectId: number,
  { dryRun, step }: Options,
  choose: (all: readonly ProjectPrice[]) => Chosen,
): Promise<Chosen & { repriced: Repriced }> {
  async function run(tx: Database) {
    const pricing = await pricingOf(tx, projectId);
    const chosen = choose(pricing.prices);
    const { before, after } = chosen;
    const reach = await reachOf(tx, projectId, [before ?? [], after ?? []].flat());
    if (dryRun) {
      const swapped = [...pricing.prices.filter((price) => price !== before), after ?? []].flat();
      return {
        ...chosen,
        repriced: await previewRepricing(tx, projectId, { ...pricing, prices: swapped }, reach, step),
      };
    }
    if (before) await tx.delete(prices).where(and(eq(prices.projectId, projectId), eq(prices.id, before.id)));
    if (after) await tx.insert(prices).values({ ...after, projectId, rates: allRatesOf(after) });
    return { ...chosen, repriced: await reprice(tx, projectId, reach, step) };
  }
  return dryRun ? readTogether(db, run) : writeProject(db, projectId, "alone", run);
}

function withPrice({ after, repriced }: { after: ProjectPrice; repriced: Repriced }): PriceReply & Repriced {
  return { ...priceReply(after), ...repriced };
}

function priceWithId(all: readonly ProjectPrice[], id: string): ProjectPrice {
  const price = all.find((candidate) => candidate.id === id);
  if (price) return price;
  throw new LegworkError("not_found", `This project has no price ${shown(id)}; GET /api/v1/prices lists them.`);
}

function taken(price: ProjectPrice): LegworkError {
  const from = priceReply(price).effective_from?.replace("T00:00:00.000Z", "");
  const when = from ? `from ${from}` : "for all time";
  return new LegworkError(
    "conflict",
    `${legName(price)} already has a price ${when}. Edit that one, or give another date.`,
  );
}

function slotOf({ provider, model, effectiveFrom }: NewPrice): string {
  return JSON.stringify([provider && levelled(provider), levelled(model), effectiveFrom]);
}

/** Makes a declaration, in place of any about the same gap and provider, and reprices what it bears on. */
export async function declare(db: Database, projectId: number, given: Omit<Declaration, "id">, options: Options) {
  const id = digestOf([given.provider && levelled(given.provider), given.cause, given.subject.toLowerCase()]);
  return { id, ...given, ...(await replace(db, projectId, id, { id, ...given }, options)) };
}

export function withdraw(db: Database, projectId: number, id: string, options: Options): Promise<Repriced> {
  return replace(db, projectId, id, null, options);
}

function replace(db: Database, projectId: number, id: string, next: Declaration | null, { dryRun, step }: Options) {
  async function run(tx: Database): Promise<Repriced> {
    const pricing = await pricingOf(tx, projectId);
    const { declarations: all = [] } = pricing;
    const others = all.filter((declaration) => declaration.id !== id);
    if (!next && others.length === all.length) {
      const detail = `This project has no declaration ${shown(id)}; GET /api/v1/declarations lists them.`;
      throw new LegworkError("not_found", detail);
    }
    const reach = reachOfDeclaring(pricing);
    if (dryRun)
      return previewRepricing(tx, projectId, { ...pricing, declarations: others.concat(next ?? []) }, reach, step);
    await tx.delete(declarations).where(and(eq(declarations.projectId, projectId), eq(declarations.id, id)));
    if (next) await tx.insert(declarations).values({ ...next, projectId });
    return reprice(tx, projectId, reach, step);
  }
  return dryRun ? readTogether(db, run) : writeProject(db, projectId, "alone", run);
}
