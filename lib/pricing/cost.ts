import Big from "big.js";
import type { Attempt } from "@/lib/ledger/dispatch";
import { rounded, type Usd, usd } from "@/lib/ledger/money";
import { promptTokens, type Usage } from "@/lib/ledger/usage";
import { remembered } from "@/lib/remembered";
import { type AppliedRate, BUCKETS, type Bucket, type Price, type Rates, rateFor } from "./price";

/** What an attempt cost. `rate` is null where no price applied, or where the runtime's own figure was used. */
export type Cost =
  | { billing: "priced"; knownUsd: Usd; rate: AppliedRate | null }
  /** `knownUsd` is the part that could be priced, if any. `estimatedUsd` is for the rest, where there are grounds. */
  | { billing: "unpriced"; knownUsd: Usd | null; estimatedUsd?: Usd; rate: AppliedRate | null }
  | { billing: "released" }
  | { billing: "unreported"; estimatedUsd: Usd | null; rate: AppliedRate | null };

export type Billable = Pick<Attempt, "settlement" | "usage" | "estimate" | "reportedUsd" | "reservedUsd">;

/** Tokens times rate, for one bucket. */
export interface CostLine {
  bucket: Bucket;
  tokens: number | null;
  /** Dollars per million tokens. */
  rate: Usd | null;
  usd: Usd | null;
}

const perToken = remembered(String, (perMillion: Usd) => new Big(perMillion).times("0.000001"));

export function costOf(attempt: Billable, price: Price | null): Cost {
  if (attempt.reportedUsd !== null) return { billing: "priced", knownUsd: attempt.reportedUsd, rate: null };
  if (attempt.usage) return withEstimate(costOfUsage(attempt.usage, price), attempt, price);
  if (attempt.settlement === "failed") return { billing: "released" };
  if (attempt.reservedUsd !== null || !attempt.estimate) {
    return { billing: "unreported", estimatedUsd: attempt.reservedUsd, rate: null };
  }
  const { knownUsd, rate } = costOfUsage(attempt.estimate.usage, price);
  return { billing: "unreported", estimatedUsd: knownUsd, rate };
}

/** The part of a cost that counts as known spend, or null if none of it is known. */
export function knownUsdOf(cost: Cost): Usd | null {
  if (cost.billing === "released") return "0";
  return cost.billing === "unreported" ? null : cost.knownUsd;
}

/** A line for each bucket that was used, and for an input or output count that is missing. */
export function costLines(usage: Usage, rates: Rates | null): CostLine[] {
  return linesOf(usage, rates).map(({ amount, ...line }) => ({ ...line, usd: amount && usd(amount) }));
}

function linesOf(usage: Usage, rates: Rates | null): (Omit<CostLine, "usd"> & { amount: Big | null })[] {
  const tokensIn = tokensByBucket(usage);
  const alwaysBilled = (bucket: Bucket) => bucket === "input" || bucket === "output";
  const used = BUCKETS.filter((bucket) => (tokensIn[bucket] === null ? alwaysBilled(bucket) : tokensIn[bucket] > 0));
  return used.map((bucket) => {
    const [tokens, rate] = [tokensIn[bucket], rates?.[bucket] ?? null];
    const known = tokens !== null && rate !== null;
    return { bucket, tokens, rate, amount: known ? rounded(perToken(rate).times(tokens)) : null };
  });
}

type CostOfUsage = Extract<Cost, { billing: "priced" | "unpriced" }>;

function withEstimate(cost: CostOfUsage, { estimate, reservedUsd }: Billable, price: Price | null): CostOfUsage {
  if (cost.billing === "priced") return cost;
  // A reservation is for the whole attempt, so it cannot stand beside a part that is already known.
  const reserved = cost.knownUsd === null ? reservedUsd : null;
  const estimatedUsd = reserved ?? (estimate && costOfUsage(estimate.usage, price).knownUsd);
  return estimatedUsd === null ? cost : { ...cost, estimatedUsd };
}

function costOfUsage(usage: Usage, price: Price | null): CostOfUsage {
  if (!price) return { billing: "unpriced", knownUsd: null, rate: null };
  const rate = rateFor(price, promptTokens(usage));
  const amounts = linesOf(usage, rate).map(({ amount }) => amount);
  const known = amounts.filter((amount) => amount !== null);
  const knownUsd = known.length === 0 ? null : usd(known.reduce((sum, amount) => sum.plus(amount)));
  if (known.length < amounts.length || price.hasRequestFee) return { billing: "unpriced", knownUsd, rate };
  // With no line at all, every count was a reported zero.
  return { billing: "priced", knownUsd: knownUsd ?? "0", rate };
}

function tokensByBucket({ input, cacheRead, cacheWrite, cacheWrite1h, output }: Usage): Record<Bucket, number | null> {
  const shortWrites = cacheWrite === null || cacheWrite1h === null ? cacheWrite : cacheWrite - cacheWrite1h;
  return { input, cache_read: cacheRead, cache_write: shortWrites, cache_write_1h: cacheWrite1h, output };
}
