import { BUCKETS, type Bucket, type Rates } from "@/lib/pricing/price";
import type { PriceReply } from "@/lib/wire/price";

/** Rates as they were typed. They stay text all the way to the server, so no digit is lost to a float. */
export type RatesDraft = Record<Bucket, string>;

export interface TierDraft extends RatesDraft {
  /** Tells tiers apart while their thresholds are being typed. */
  key: number;
  above_tokens: string;
}

export interface PriceDraft {
  provider: string;
  model: string;
  effectiveFrom: string;
  rates: RatesDraft;
  tiers: TierDraft[];
}

export interface InitialPrice {
  provider?: string | null;
  model?: string | null;
  price?: Partial<PriceReply>;
}

const MIDNIGHT = /T00:00:00(\.0+)?Z$/;

export function draftOf({ provider, model, price = {} }: InitialPrice): PriceDraft {
  return {
    provider: provider ?? price.provider ?? "",
    model: model ?? price.model ?? "",
    effectiveFrom: price.effective_from?.replace(MIDNIGHT, "") ?? "",
    rates: ratesDraftOf(price),
    tiers: (price.tiers ?? []).map((tier, key) => ({
      key,
      above_tokens: String(tier.above_tokens),
      ...ratesDraftOf(tier),
    })),
  };
}

export function withNewTier(draft: PriceDraft): PriceDraft {
  const key = Math.max(-1, ...draft.tiers.map((tier) => tier.key)) + 1;
  return { ...draft, tiers: [...draft.tiers, { key, above_tokens: "", ...draft.rates }] };
}

/** The body of `POST /prices`. A blank rate is left unknown, which is not the same as free. */
export function priceBody({ provider, model, effectiveFrom, rates, tiers }: PriceDraft): object {
  return {
    provider: typed(provider),
    model: model.trim(),
    effective_from: typed(effectiveFrom),
    ...ratesBody(rates),
    tiers: tiers.map((tier) => ({ above_tokens: Number(tier.above_tokens), ...ratesBody(tier) })),
  };
}

function ratesDraftOf(rates: Partial<Rates>): RatesDraft {
  return Object.fromEntries(BUCKETS.map((bucket) => [bucket, rates[bucket] ?? ""])) as RatesDraft;
}

function ratesBody(rates: RatesDraft): object {
  return Object.fromEntries(BUCKETS.map((bucket) => [bucket, typed(rates[bucket])]));
}

function typed(text: string): string | null {
  return text.trim() || null;
}
