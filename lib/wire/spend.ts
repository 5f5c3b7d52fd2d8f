import type { Usd } from "@/lib/ledger/money";
import type { Leg, Outcome, Settlement } from "@/lib/ledger/words";

/** Dispatches that moved from one leg to another. */
export interface FallbackRow {
  from: Leg;
  to: Leg;
  /** Moves. A dispatch that made this one on several passes counts each time. */
  fallbacks: number;
  /** How the last attempt on `to` settled before the dispatch ended or moved on. */
  ended: Record<Settlement, number>;
  /** How the whole dispatch ended. */
  outcomes: Record<Outcome, number>;
}

/** What retrying cost: the attempts that did not succeed and were followed by another, and the waits between. */
export interface RetryCost {
  attempts: number;
  known_usd: Usd | null;
  estimated_usd: Usd | null;
  /** Those of the attempts that are unpriced or unreported. */
  unknown_attempts: number;
  waiting_ms: number | null;
  unrecorded_waits: number;
}

/** What falling back cost: the successes on another leg than their dispatch's first. */
export interface FallbackCost {
  attempts: number;
  known_usd: Usd | null;
  /** Their cost, less the same tokens at the first leg's rates. Negative where the fallback was cheaper. */
  extra_usd: Usd | null;
  /** Those of the attempts that `extra_usd` leaves out, since one side could not be priced. */
  uncompared_attempts: number;
}

/**
 * - `no_price`: the model has none. `no_rate`: its price lacks a bucket that was used.
 * - `missing_count`: the input or output count is missing.
 * - `no_usage`: it succeeded and reported none. `cancelled`, `unsettled`: it ended so, and may have been billed.
 */
export type UnknownCause = "no_price" | "no_rate" | "missing_count" | "no_usage" | "cancelled" | "unsettled";

export interface UnknownSpendRow {
  leg: Leg;
  cause: UnknownCause;
  attempts: number;
  /** Reported tokens, in all buckets. */
  tokens: number | null;
  estimated_usd: Usd | null;
}

export interface CacheRow {
  /** Null gathers the dispatches that report none. */
  prefix_digest: string | null;
  attempts: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  /** What those tokens would have cost as fresh input, less what they did cost. Negative where writes went unread. */
  saved_usd: Usd | null;
  /** Those of the attempts that `saved_usd` leaves out, for want of a rate. */
  unrated_attempts: number;
}

/** `GET /spend`. */
export interface SpendReply {
  retries: RetryCost;
  fallbacks: FallbackCost;
  /** The most attempts first. */
  unknown: UnknownSpendRow[];
  /** `prefixes` holds the 50 that saved or lost most. */
  cache: { total: Omit<CacheRow, "prefix_digest">; prefixes: CacheRow[] };
}
