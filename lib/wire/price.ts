import type { Rates, Tier } from "@/lib/pricing/price";

/** Rates are in dollars per million tokens. */
export interface PriceReply extends Rates {
  id: string;
  provider: string | null;
  model: string;
  effective_from: string | null;
  tiers: readonly Tier[];
}

export interface Repriced {
  /** How many attempts' costs changed. */
  repriced: number;
}
