import type { ConditionalPrice, ModelPrice } from "@pydantic/genai-prices";
import { legKey } from "@/lib/ledger/leg";
import { usd } from "@/lib/ledger/money";
import type { Leg } from "@/lib/ledger/words";
import { remembered } from "@/lib/remembered";
import { DAY_MS } from "@/lib/time-units";
import { findEntry } from "./catalogue-match";
import { BUCKETS, mapRates, type Price, type Rates } from "./price";

/** A leg's price at a time, in epoch milliseconds. */
export type PriceAt = (atMs: number) => Price | null;

/** A leg's prices in `@pydantic/genai-prices`, where a look-up takes up to a millisecond. */
export const cataloguePrices = remembered(legKey, lookUp);

function lookUp(leg: Leg): PriceAt {
  const entry = findEntry(leg);
  if (!entry) return () => null;

  const { prices } = entry.model;
  const conditional: ConditionalPrice[] = Array.isArray(prices) ? prices : [{ prices }];
  const periods = conditional.map((period) => ({
    holdsAt: conditionOf(period.constraint),
    price: toPrice(`${entry.provider.id}/${entry.model.id}`, period.prices),
  }));
  return (atMs) => (periods.findLast((period) => period.holdsAt(atMs)) ?? periods[0])?.price ?? null;
}

function conditionOf(constraint: ConditionalPrice["constraint"]): (atMs: number) => boolean {
  if (!constraint) return () => true;
  if (constraint.type === "start_date") {
    const fromMs = Date.parse(constraint.start_date);
    return (atMs) => atMs >= fromMs;
  }
  const startMs = Date.parse(`1970-01-01T${constraint.start_time}`);
  const lengthMs = sinceMidnight(Date.parse(`1970-01-01T${constraint.end_time}`) - startMs);
  return (atMs) => sinceMidnight(atMs - startMs) < lengthMs;
}

function sinceMidnight(ms: number): number {
  return ((ms % DAY_MS) + DAY_MS) % DAY_MS;
}

function toPrice(ref: string, listed: ModelPrice): Price {
  // The catalogue lists a free model with no prices at all.
  if (Object.keys(listed).length === 0) return { source: "catalogue", ref, rates: mapRates(() => "0"), tiers: [] };

  const thresholds = BUCKETS.flatMap((bucket) => {
    const rate = listed[`${bucket}_mtok`];
    return typeof rate === "object" ? rate.tiers.map((tier) => tier.start) : [];
  });
  const tiers = [...new Set(thresholds)].map((start) => ({ above_tokens: start, ...ratesAbove(listed, start) }));
  const hasRequestFee = Boolean(listed.requests_kcount);
  return { source: "catalogue", ref, rates: ratesAbove(listed, -1), tiers, hasRequestFee };
}

function ratesAbove(listed: ModelPrice, tokens: number): Rates {
  return mapRates((bucket) => {
    const rate = listed[`${bucket}_mtok`];
    if (rate === undefined) return null;
    if (typeof rate === "number") return usd(rate);
    const reached = rate.tiers.filter((tier) => tier.start <= tokens).toSorted((a, b) => a.start - b.start);
    return usd(reached.at(-1)?.price ?? rate.base);
  });
}
