import type { Usd } from "@/lib/ledger/money";

export const BUCKETS = ["input", "cache_read", "cache_write", "cache_write_1h", "output"] as const;
export type Bucket = (typeof BUCKETS)[number];

/** Dollars per million tokens. Null is "no rate", which is not the same as free. */
export type Rates = Record<Bucket, Usd | null>;

/** Rates for the whole attempt, once its prompt is longer than `above_tokens`. */
export type Tier = Rates & { above_tokens: number };

/** What a model costs at some time. */
export interface Price {
  source: "project" | "catalogue";
  /** A project price's id, or the catalogue's `provider/model`. */
  ref: string;
  rates: Rates;
  tiers: readonly Tier[];
  /** The provider also charges for each request, so tokens are only a part of the cost. */
  hasRequestFee?: boolean;
}

/** The rates that priced an attempt, and where they came from. */
export interface AppliedRate extends Rates, Pick<Price, "source" | "ref"> {
  /** The tier's threshold, or null for the base rates. */
  above_tokens: number | null;
}

/** A price that a project set for itself. */
export interface ProjectPrice extends Rates {
  id: string;
  /** Null for any provider. */
  provider: string | null;
  model: string;
  /** Epoch milliseconds, or null for all time. */
  effectiveFrom: number | null;
  tiers: readonly Tier[];
}

export function mapRates(rateOf: (bucket: Bucket) => Usd | null): Rates {
  return {
    input: rateOf("input"),
    cache_read: rateOf("cache_read"),
    cache_write: rateOf("cache_write"),
    cache_write_1h: rateOf("cache_write_1h"),
    output: rateOf("output"),
  };
}

const appliedRates = new WeakMap<Price, AppliedRate[]>();

/** The rates for a prompt of this size. One tier serves every bucket, and is always the same object. */
export function rateFor(price: Price, promptTokens: number): AppliedRate {
  const rising = appliedRates.get(price) ?? risingRates(price);
  appliedRates.set(price, rising);
  return rising.findLast(({ above_tokens }) => above_tokens === null || promptTokens > above_tokens) as AppliedRate;
}

function risingRates({ source, ref, rates, tiers }: Price): AppliedRate[] {
  const steps = [{ ...rates, above_tokens: null }, ...tiers.toSorted((a, b) => a.above_tokens - b.above_tokens)];
  return steps.map((step) => ({ source, ref, above_tokens: step.above_tokens, ...mapRates((bucket) => step[bucket]) }));
}

/** A name with its letter case and separators levelled, so that `GPT_5.5` and `gpt-5-5` compare equal. */
export function levelled(name: string): string {
  return name.toLowerCase().replace(/[\s._@]/g, "-");
}
