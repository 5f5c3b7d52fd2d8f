import type { Totals } from "@/lib/contract/schemas/totals";
import { mayWaitMore } from "@/lib/contract/totals";
import type { Basis, Billing, Outcome, Settlement, Stop } from "@/lib/core/ledger/words";
import { storedUsd } from "@/lib/server/db/attempt-rows";

export type KeyValue = string | number | null;

export interface GroupTotals {
  key: KeyValue[];
  totals: Totals;
}

/** How many dispatches ended one way. */
export type DispatchCount = {
  outcome: Outcome;
  stop: Stop | null;
  stop_basis: Basis | null;
  rescued: boolean;
  count: number;
};

/** Counts and sums over attempts. A sum is null where no attempt has that value. */
export type AttemptSums = Record<Settlement | Billing | "unrecorded_waits" | "retries_hidden", number> &
  Record<keyof Totals["tokens"] | "waiting_ms", number | null> &
  Record<"known_usd" | "wasted_usd" | "estimated_usd", string | null> &
  Record<"latency_ms" | "answer_ms" | "first_token_ms", number[] | null>;

const NO_ATTEMPTS: AttemptSums = {
  ...{ ok: 0, failed: 0, cancelled: 0, unknown: 0, priced: 0, unpriced: 0, released: 0, unreported: 0 },
  ...{ input: null, cache_read: null, cache_write: null, output: null, waiting_ms: null },
  ...{ latency_ms: null, answer_ms: null, first_token_ms: null },
  ...{ known_usd: null, wasted_usd: null, estimated_usd: null, unrecorded_waits: 0, retries_hidden: 0 },
};

/** The one place that decides when an empty sum is a true zero, and when it is unknown. */
export function totalsFrom(counts: readonly DispatchCount[], sums: AttemptSums = NO_ATTEMPTS): Totals {
  const dispatchesWhere = (holds: (row: DispatchCount) => boolean) =>
    counts.filter(holds).reduce((sum, row) => sum + row.count, 0);
  const ended = (outcome: Outcome) => dispatchesWhere((row) => row.outcome === outcome);

  const { ok, failed, cancelled, unknown, priced, unpriced, released, unreported } = sums;
  const attempts = ok + failed + cancelled + unknown;
  const tokens = (sum: number | null) => sum ?? (released === attempts ? 0 : null);
  const knownUsd = storedUsd(sums.known_usd) ?? (unpriced + unreported === 0 ? "0" : null);
  return {
    dispatches: dispatchesWhere(() => true),
    attempts,
    rescued: dispatchesWhere((row) => row.rescued),
    outcomes: { ok: ended("ok"), failed: ended("failed"), cancelled: ended("cancelled"), open: ended("open") },
    settlements: { ok, failed, cancelled, unknown },
    stops: stopsIn(counts),
    inferred_stops: stopsIn(counts.filter((row) => row.stop_basis === "inferred")),
    tokens: {
      input: tokens(sums.input),
      cache_read: tokens(sums.cache_read),
      cache_write: tokens(sums.cache_write),
      output: tokens(sums.output),
    },
    spend: {
      known_usd: knownUsd,
      // A part of known spend, so it is unknown exactly when that is.
      wasted_usd: knownUsd === null ? null : (storedUsd(sums.wasted_usd) ?? "0"),
      estimated_usd: storedUsd(sums.estimated_usd) ?? (unpriced + unreported === 0 ? "0" : null),
      priced,
      unpriced,
      released,
      unreported,
    },
    latency_ms: percentilesIn(sums.latency_ms),
    answer_ms: percentilesIn(sums.answer_ms),
    first_token_ms: percentilesIn(sums.first_token_ms),
    waiting_ms: sums.waiting_ms || (mayWaitMore(sums) ? null : 0),
    unrecorded_waits: sums.unrecorded_waits,
    retries_hidden: sums.retries_hidden,
  };
}

function percentilesIn(ranked: readonly number[] | null): Totals["latency_ms"] {
  const [p50 = null, p95 = null, p99 = null] = ranked ?? [];
  return { p50, p95, p99 };
}

function stopsIn(counts: readonly DispatchCount[]): Totals["stops"] {
  const stops: Totals["stops"] = {};
  for (const { stop, count } of counts.toSorted((a, b) => String(a.stop).localeCompare(String(b.stop)))) {
    if (stop !== null) stops[stop] = (stops[stop] ?? 0) + count;
  }
  return stops;
}
