import type { Usd } from "@/lib/ledger/money";
import type { Billing, Outcome, Settlement, Stop } from "@/lib/ledger/words";

export interface Percentiles {
  p50: number | null;
  p95: number | null;
  p99: number | null;
}

/** The figures for a set of dispatches. Null always means "not known". */
export interface Totals {
  dispatches: number;
  attempts: number;
  rescued: number;
  outcomes: Record<Outcome, number>;
  settlements: Record<Settlement, number>;
  stops: Partial<Record<Stop, number>>;
  /** The part of `stops` that Legwork inferred. */
  inferred_stops: Partial<Record<Stop, number>>;
  tokens: Record<"input" | "cache_read" | "cache_write" | "output", number | null>;
  /** The amounts, and how many attempts are in each billing state. */
  spend: { known_usd: Usd | null; wasted_usd: Usd | null; estimated_usd: Usd | null } & Record<Billing, number>;
  latency_ms: Percentiles;
  waiting_ms: number | null;
  /** Waits between attempts that were not recorded. Above 0, `waiting_ms` is a lower bound. */
  unrecorded_waits: number;
}

export interface BreakdownRow extends Totals {
  /** `{provider, model}` for `by=leg`; otherwise one entry, named as the `by` was. */
  key: Record<string, string | number | null>;
}

export const SERIES_BUCKETS = ["minute", "15m", "hour", "day"] as const;
export type SeriesBucket = (typeof SERIES_BUCKETS)[number];

export interface SeriesRow extends Totals {
  start: string;
}

export interface Rows<Row> {
  rows: Row[];
}

/** A row of `series?by=`. There is one for each bucket and key that has a dispatch. */
export interface KeyedSeriesRow extends SeriesRow, Pick<BreakdownRow, "key"> {}
