import type { Attempt } from "@/lib/ledger/dispatch";
import { undatedModel } from "@/lib/ledger/leg";
import type { Leg } from "@/lib/ledger/words";
import { cataloguePrices, type PriceAt } from "./catalogue";
import { type Billable, type Cost, costOf } from "./cost";
import { levelled, mapRates, type Price, type ProjectPrice } from "./price";

export interface PriceBook {
  /** The one price that serves an attempt on this provider and spelling of a model, at this time. */
  priceAt(leg: Leg, atMs: number): Price | null;
  costOf(attempt: Billable & Pick<Attempt, "provider" | "model" | "startedAt">): Cost;
}

/** A project's own prices, with the catalogue behind them. It resolves each leg once. */
export function priceBook(projectPrices: readonly ProjectPrice[]): PriceBook {
  const byProvider = new Map<Leg["provider"], Map<Leg["model"], PriceAt>>();

  function priceAt(leg: Leg, atMs: number): Price | null {
    const byModel = byProvider.get(leg.provider) ?? new Map<Leg["model"], PriceAt>();
    const prices = byModel.get(leg.model) ?? pricesOfLeg(projectPrices, leg);
    byProvider.set(leg.provider, byModel.set(leg.model, prices));
    return prices(atMs);
  }

  return { priceAt, costOf: (attempt) => costOf(attempt, priceAt(attempt, attempt.startedAt)) };
}

/** Whether a project's price is for this leg. An undated price covers dated spellings, but not the reverse. */
export function covers(price: Pick<ProjectPrice, "provider" | "model">, { provider, model }: Leg): boolean {
  if (model === null) return false;
  if (price.provider !== null && (provider === null || levelled(price.provider) !== levelled(provider))) return false;
  return [model, undatedModel(model)].some((spelling) => levelled(spelling) === levelled(price.model));
}

function pricesOfLeg(projectPrices: readonly ProjectPrice[], leg: Leg): PriceAt {
  const isExact = (price: ProjectPrice) => levelled(price.model) === levelled(leg.model ?? "");
  const own = projectPrices
    .filter((price) => covers(price, leg))
    .map((price) => ({ ...price, fromMs: price.effectiveFrom ?? Number.MIN_SAFE_INTEGER }))
    .toSorted(
      (a, b) =>
        Number(b.provider !== null) - Number(a.provider !== null) ||
        Math.sign(b.fromMs - a.fromMs) ||
        Number(isExact(b)) - Number(isExact(a)),
    )
    .map((price) => ({ fromMs: price.fromMs, price: toPrice(price) }));
  const catalogue = cataloguePrices(leg);
  return (atMs) => own.find(({ fromMs }) => fromMs <= atMs)?.price ?? catalogue(atMs);
}

function toPrice(price: ProjectPrice): Price {
  return { source: "project", ref: price.id, rates: mapRates((bucket) => price[bucket]), tiers: price.tiers };
}
