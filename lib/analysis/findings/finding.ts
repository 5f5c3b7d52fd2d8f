import Big from "big.js";
import { sum } from "d3-array";
import { formatDuration, plural } from "@/lib/base/numbers";
import { formatInstant } from "@/lib/base/units";
import type { FilterInput } from "@/lib/contract/filter";
import type { Finding, FindingCost } from "@/lib/contract/schemas/finding";
import { sumUsd, type Usd, usd } from "@/lib/core/ledger/money";
import type { Leg } from "@/lib/core/ledger/words";
import { knownUsdOf } from "@/lib/core/pricing/cost";
import { type CostedAttempt, type CostedDispatch, highest, type Some } from "./traffic";

/** One occurrence of a problem. */
export interface Case {
  dispatch: CostedDispatch;
}

interface Draft extends Omit<Finding, "id" | "leg" | "dispatches" | "first_at" | "last_at" | "evidence"> {
  /** What sets it apart from the rule's other findings, besides its leg. */
  subject: (string | number | null)[];
  leg?: Leg;
  /** Which attempts of its dispatches it is about, so that their list totals those. */
  filter?: FilterInput;
}

/** Completes a finding with its count and its evidence. It lists every dispatch, and a reply gives the first few. */
export function findingOf(cases: Some<Case>, { subject, leg, filter, ...draft }: Draft): Finding {
  const dispatches = dispatchesOf(cases);
  const firstMs = highest(dispatches, ({ startedAt }) => -startedAt).startedAt;
  const lastMs = highest(dispatches, ({ startedAt }) => startedAt).startedAt;
  const runtime = sharedRuntime(dispatches);
  const names = [draft.rule, ...(leg ? [leg.provider, leg.model] : []), ...subject];
  return {
    id: names.map((name) => encodeURIComponent(name ?? "")).join("/"),
    ...draft,
    leg: leg ?? null,
    dispatches: dispatches.length,
    first_at: formatInstant(firstMs),
    last_at: formatInstant(lastMs),
    evidence: {
      filter: {
        from: formatInstant(firstMs),
        to: formatInstant(lastMs + 1),
        ...(leg && { provider: leg.provider ?? "", model: leg.model ?? "" }),
        ...(runtime !== null && { runtime: [runtime] }),
        ...filter,
      },
      dispatch_ids: dispatches.map(({ id }) => id),
    },
  };
}

export function dispatchesOf(cases: Some<Case>): Some<CostedDispatch> {
  return [...new Set(cases.map(({ dispatch }) => dispatch))] as Some<CostedDispatch>;
}

function sharedRuntime(dispatches: Some<CostedDispatch>): string | null {
  const [{ runtime }] = dispatches;
  return dispatches.every((other) => other.runtime === runtime) ? runtime : null;
}

/** "12 dispatches of support-bot". The runtime is named where all share one. */
export function counted(cases: Some<Case>): string {
  const dispatches = dispatchesOf(cases);
  const runtime = sharedRuntime(dispatches);
  const count = plural(dispatches.length, "dispatch", "dispatches");
  return runtime === null ? count : `${count} of ${runtime}`;
}

export function countedSessions(cases: Some<Case>): string {
  return plural(new Set(cases.map(({ dispatch }) => dispatch.sessionId)).size, "session");
}

/** "9 s to 16 s", or "9 s" where the two read alike. */
export function durationRange(shortestMs: number, longestMs: number): string {
  return [...new Set([shortestMs, longestMs].map((ms) => formatDuration(ms)))].join(" to ");
}

export const UNKNOWN_SPEND: FindingCost["spend"] = { usd: null, basis: "at_least" };

const PER_MILLION = 1_000_000;

/**
 * An empty list costs exactly $0. Released attempts are left out, so that with uncosted ones the sum is unknown and not
 * "at least $0".
 */
export function spendOn(attempts: readonly CostedAttempt[]): FindingCost["spend"] {
  const billed = attempts.map(({ cost }) => cost).filter(({ billing }) => billing !== "released");
  if (billed.length === 0) return { usd: "0", basis: "exact" };
  const whole = billed.every(({ billing }) => billing === "priced");
  return { usd: sumUsd(billed.map(knownUsdOf)), basis: whole ? "exact" : "at_least" };
}

export function timeOf(spansMs: readonly (number | null)[]): NonNullable<FindingCost["time"]> {
  const known = spansMs.filter((ms) => ms !== null);
  const ms = known.length === 0 && spansMs.length > 0 ? null : sum(known);
  return { ms, basis: known.length === spansMs.length ? "exact" : "at_least" };
}

export interface Waste extends Case {
  /** The retries that should not have been made. */
  wasted: CostedAttempt[];
}

/** What needless retries cost, each with the wait that led up to it. */
export function costOfWaste(cases: Some<Waste>, note: string): FindingCost {
  const spansMs = cases.flatMap(({ dispatch, wasted }) =>
    wasted.flatMap(({ ordinal, latencyMs }) => [dispatch.attempts[ordinal - 1]?.delayMs ?? null, latencyMs]),
  );
  return { note, spend: spendOn(cases.flatMap(({ wasted }) => wasted)), time: timeOf(spansMs) };
}

export function failedAmong(cases: Some<Case>): number {
  return dispatchesOf(cases).filter(({ outcome }) => outcome === "failed").length;
}

/** What an attempt paid over the cache's rate for up to `tokens` of its prompt. Null where that cannot be told. */
export function coldCacheUsd({ usage, cost }: CostedAttempt, tokens: number | null): Usd | null {
  const rate = cost.billing === "released" ? null : cost.rate;
  if (tokens === null || usage?.input == null || rate?.input == null || rate.cache_read === null) return null;

  // A cache holds a prompt from its start: first comes what was read, then what was written, then the rest.
  const missed = Math.max(0, tokens - (usage.cacheRead ?? 0));
  const written = Math.min(missed, usage.cacheWrite ?? 0);
  const fresh = Math.min(missed - written, usage.input);
  const paid = new Big(rate.cache_write ?? rate.input).times(written).plus(new Big(rate.input).times(fresh));
  return usd(paid.minus(new Big(rate.cache_read).times(written + fresh)).div(PER_MILLION));
}

export function estimateFrom(amounts: readonly (Usd | null)[]): FindingCost["spend"] {
  return { usd: sumUsd(amounts), basis: "estimate" };
}
