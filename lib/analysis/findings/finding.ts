import { sum } from "d3-array";
import { formatDuration, plural } from "@/lib/base/numbers";
import { formatInstant } from "@/lib/base/units";
import type { FilterInput } from "@/lib/contract/filter";
import type { Finding, FindingCost } from "@/lib/contract/schemas/finding";
import { sumUsd, type Usd } from "@/lib/core/ledger/money";
import type { Leg } from "@/lib/core/ledger/words";
import { knownUsdOf } from "@/lib/core/pricing/cost";
import { type CostedAttempt, type CostedDispatch, highest, type Some } from "./traffic";

/** What a finding needs of each of its dispatches. */
export type Brief = Pick<CostedDispatch, "id" | "startedAt" | "runtime" | "outcome">;

/** One occurrence of a problem. */
export interface Case<Of extends Brief = CostedDispatch> {
  dispatch: Of;
}

interface Draft extends Omit<Finding, "id" | "leg" | "dispatches" | "first_at" | "last_at" | "evidence"> {
  /** What sets it apart from the rule's other findings, besides its leg. */
  subject: (string | number | null)[];
  leg?: Leg;
  /** Which attempts of its dispatches it is about, so that their list totals those. */
  filter?: FilterInput;
}

/** Completes a finding with its count and its evidence. It lists every dispatch, and a reply gives the first few. */
export function findingOf(cases: Some<Case<Brief>>, { subject, leg, filter, ...draft }: Draft): Finding {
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

export function dispatchesOf<Of extends Brief>(cases: Some<Case<Of>>): Some<Of> {
  return [...new Set(cases.map(({ dispatch }) => dispatch))] as Some<Of>;
}

function sharedRuntime(dispatches: Some<Brief>): string | null {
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

export function countedSessions(cases: Some<{ dispatch: Pick<CostedDispatch, "sessionId"> }>): string {
  return plural(new Set(cases.map(({ dispatch }) => dispatch.sessionId)).size, "session");
}

/** "9 s to 16 s", or "9 s" where the two read alike. */
export function durationRange(shortestMs: number, longestMs: number): string {
  return [...new Set([shortestMs, longestMs].map((ms) => formatDuration(ms)))].join(" to ");
}

export const UNKNOWN_SPEND: FindingCost["spend"] = { usd: null, basis: "at_least" };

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

function timeOf(spansMs: readonly (number | null)[]): NonNullable<FindingCost["time"]> {
  const known = spansMs.filter((ms) => ms !== null);
  const ms = known.length === 0 && spansMs.length > 0 ? null : sum(known);
  return { ms, basis: known.length === spansMs.length ? "exact" : "at_least" };
}

/** The time that these failed attempts took, with the waits that followed them. */
export function timeLostOn(cases: readonly (Case & { attempt: CostedAttempt })[]): NonNullable<FindingCost["time"]> {
  return timeOf(
    cases.flatMap(({ dispatch, attempt }) =>
      attempt === dispatch.attempts.at(-1) ? [attempt.latencyMs] : [attempt.latencyMs, attempt.delayMs],
    ),
  );
}

/** The dispatches that failed in the end make the plainest examples. */
export function lostFirst<Item extends Case<Brief>>(cases: Some<Item>): Some<Item> {
  const isLost = ({ dispatch }: Item) => Number(dispatch.outcome === "failed");
  return cases.toSorted((a, b) => isLost(b) - isLost(a)) as Some<Item>;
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

export function failedAmong(cases: Some<Case<Brief>>): number {
  return dispatchesOf(cases).filter(({ outcome }) => outcome === "failed").length;
}

export function estimateFrom(amounts: readonly (Usd | null)[]): FindingCost["spend"] {
  return { usd: sumUsd(amounts), basis: "estimate" };
}
