import { bisectLeft, bisectRight, cumsum, greatest, group, mean, pairs, sum } from "d3-array";
import { itemAt, median } from "@/lib/analysis/simulator/numbers";
import { inferPolicy } from "@/lib/analysis/simulator/record/infer-policy";
import { recorder } from "@/lib/analysis/simulator/record/recorder";
import { chargeOf } from "@/lib/analysis/simulator/record/types";
import { plural } from "@/lib/base/numbers";
import { MINUTE_MS } from "@/lib/base/units";
import { writtenOut } from "@/lib/contract/configuration";
import { amountOf, limitInWords, paceInWords, paceUnder } from "@/lib/contract/rate-limits";
import type { Finding } from "@/lib/contract/schemas/finding";
import type { RateLimit } from "@/lib/contract/schemas/simulate";
import { legName, legOf } from "@/lib/core/ledger/leg";
import { wholePolicyOf } from "@/lib/core/ledger/stop";
import { type Policy, resolvePolicy } from "@/lib/core/retry";
import { type Case, dispatchesOf, failedAmong, findingOf, lostFirst, spendOn, timeLostOn } from "./finding";
import { type CostedAttempt, groupsOf, highest, isSome, legKeyOf, type Some, type Traffic } from "./traffic";

export const FEWEST_REFUSALS = 20;
/** Attempts are compared only within spans this long, so that a provider's bad hour is not put down to a busy one. */
const SPAN_MS = 30_000;
/**
 * Over at least this many spans, a refused attempt must have met a higher load than an admitted one with this chance,
 * and this many standard errors above an even chance.
 */
const EVIDENCE = { spans: 5, chance: 0.6, errors: 4 };
/** Under a steady overload a bucket's level is lost in the error of its rate, and a quicker one shows the same. */
const QUICKER = 1.5;
const MOST_FOR_INFERENCE = 500;

interface Sent extends Case {
  attempt: CostedAttempt;
  atMs: number;
  refused: boolean;
}

type Limit = Pick<RateLimit, "kind" | "per_minute" | "concurrent">;

interface Candidate {
  limit: Limit;
  /** The load that each attempt met, as this limit would count it. */
  loads: number[];
}

export function rateLimited({ dispatches, unfiltered }: Traffic): Finding[] {
  const byLeg = groupsOf(sentIn(dispatches, isRefusal), ({ attempt }) => legKeyOf(attempt));
  const suspects = byLeg.filter(({ length }) => length >= FEWEST_REFUSALS);
  if (suspects.length === 0) return [];
  const sentByLeg = group(sentIn(unfiltered, isTelling), ({ attempt }) => legKeyOf(attempt));
  return suspects.flatMap((cases) => {
    const limit = limitBehind(sentByLeg.get(legKeyOf(cases[0].attempt))?.sort((a, b) => a.atMs - b.atMs) ?? []);
    return limit ? [report(cases, limit)] : [];
  });
}

function sentIn(dispatches: Traffic["dispatches"], isWanted: (attempt: CostedAttempt) => boolean): Sent[] {
  return dispatches.flatMap((dispatch) =>
    dispatch.attempts
      .filter(isWanted)
      .map((attempt) => ({ dispatch, attempt, atMs: attempt.startedAt, refused: isRefusal(attempt) })),
  );
}

/** An exhausted quota also answers 429, and no pace cures that. */
function isRefusal({ status, fault }: CostedAttempt): boolean {
  return status === 429 && fault === null;
}

function isTelling(attempt: CostedAttempt): boolean {
  return attempt.timeBasis !== "arrival" && (attempt.settlement === "ok" || isRefusal(attempt));
}

/**
 * The limit whose measure of load best tells refused attempts from admitted ones, if any does. Load counts only what
 * was admitted, since retries raise the number of requests during any spell of refusals, whatever its cause.
 */
function limitBehind(sent: readonly Sent[]): Limit | null {
  const atRefusals = (loads: number[]) => median(loads.filter((_, index) => sent[index]?.refused)) ?? undefined;
  const [inMinute, inFlight] = [admittedInMinute(sent), inFlightAt(sent)];
  const candidates: Candidate[] = [
    ...buckets(
      sent,
      "requests",
      sent.map(() => 1),
    ),
    ...buckets(sent, "tokens", sizesOf(sent)),
    { limit: { kind: "requests", per_minute: atRefusals(inMinute) }, loads: inMinute },
    { limit: { kind: "concurrency", concurrent: atRefusals(inFlight) }, loads: inFlight },
  ];
  // A retry is timed by the refusal before it, and so meets a low load whatever the cause. Only first tries are compared.
  const firstTries = [...sent.keys()].filter((index) => isFirstTry(itemAt(sent, index)));
  const spans = [...group(firstTries, (index) => Math.floor(itemAt(sent, index).atMs / SPAN_MS)).values()];
  const possible = candidates.filter(({ limit }) => amountOf(limit));
  return greatest(possible, ({ loads }) => chanceOfHigherLoad(sent, spans, loads) ?? Number.NaN)?.limit ?? null;
}

function isFirstTry({ dispatch, attempt }: Sent): boolean {
  return attempt === dispatch.attempts[0] || attempt.reason === "route_fallback";
}

/** Token buckets at the rate that the refusals imply. An attempt's load is what the bucket lacks, with its own size. */
function buckets(sent: readonly Sent[], kind: Limit["kind"], sizes: readonly number[]): Candidate[] {
  const amounts = sizes.map((size, index) => (itemAt(sent, index).refused ? 0 : size));
  const perMinute = rateBetweenRefusals(sent, amounts);
  if (!perMinute) return [];
  return [perMinute, QUICKER * perMinute].map((rate) => {
    let [lacking, lastMs] = [0, 0];
    const loads = sent.map(({ atMs }, index) => {
      const before = Math.max(0, lacking - (rate * (atMs - lastMs)) / MINUTE_MS);
      [lacking, lastMs] = [before + itemAt(amounts, index), atMs];
      return before + itemAt(sizes, index);
    });
    return { limit: { kind, per_minute: Number(perMinute.toPrecision(2)) }, loads };
  });
}

/** Each request's tokens. A refusal has no usage, so it takes its dispatch's, or failing that the leg's mean. */
function sizesOf(sent: readonly Sent[]): number[] {
  const known = sent.map(({ dispatch }) => {
    const usage = dispatch.attempts.findLast((attempt) => attempt.usage)?.usage;
    return usage ? sum([usage.input, usage.cacheRead, usage.cacheWrite, usage.output]) : null;
  });
  // With no usage on the leg at all, no rate in tokens is found.
  const usual = mean(known) ?? 0;
  return known.map((size) => size ?? usual);
}

/** What a fixed window counts: the admissions since the clock's minute began. */
function admittedInMinute(sent: readonly Sent[]): number[] {
  let [minute, count] = [0, 0];
  return sent.map(({ atMs, refused }) => {
    if (Math.floor(atMs / MINUTE_MS) !== minute) [minute, count] = [Math.floor(atMs / MINUTE_MS), 0];
    return refused ? count : count++;
  });
}

function inFlightAt(sent: readonly Sent[]): number[] {
  const endOf = ({ refused, atMs, attempt: { latencyMs } }: Sent) => (refused || !latencyMs ? null : atMs + latencyMs);
  const ends = Float64Array.from(sent.flatMap((one) => endOf(one) ?? [])).sort();
  const started = cumsum(sent, (one) => Number(endOf(one) !== null));
  return sent.map(({ atMs }, index) => (started[index - 1] ?? 0) - bisectRight(ends, atMs));
}

/**
 * The chance that a refused attempt met a higher load than an admitted one of the same span (the Mann-Whitney
 * statistic), averaged over the spans. Null unless that is clearly above an even chance.
 */
function chanceOfHigherLoad(sent: readonly Sent[], spans: readonly number[][], loads: readonly number[]) {
  const chances = spans.flatMap((span) => {
    const loadsOf = (refused: boolean) =>
      span.filter((index) => sent[index]?.refused === refused).map((index) => loads[index] as number);
    const admitted = Float64Array.from(loadsOf(false)).sort();
    // An equal load counts as half a lower one.
    const lower = (load: number) => (bisectLeft(admitted, load) + bisectRight(admitted, load)) / 2 / admitted.length;
    return mean(loadsOf(true), lower) ?? [];
  });
  const chance = mean(chances);
  if (chance === undefined || chances.length < EVIDENCE.spans || chance < EVIDENCE.chance) return null;
  // One imagined span at the far end keeps a few spans that happen to agree from looking certain.
  const error = Math.sqrt(sum(chances, (one) => (one - chance) ** 2) + 0.25) / chances.length;
  return chance - 0.5 >= EVIDENCE.errors * error ? chance : null;
}

/**
 * A bucket is empty at each refusal, so what it admits between two of them is what it gained meanwhile. If it filled
 * up in between, that is less than its rate, so gaps are dropped, from the longest down, while that raises it much.
 */
function rateBetweenRefusals(sent: readonly Sent[], amounts: readonly number[]): number | undefined {
  const [totals, counts] = [cumsum(amounts), cumsum(amounts, (amount) => Math.sign(amount))];
  const gaps = pairs([...sent.keys()].filter((index) => sent[index]?.refused)).map(([from, to]) => ({
    ms: itemAt(sent, to).atMs - itemAt(sent, from).atMs,
    amount: Number(totals[to]) - Number(totals[from]),
    admitted: Number(counts[to]) - Number(counts[from]),
  }));
  const rates = [10 * MINUTE_MS, MINUTE_MS, 5000].flatMap((longestMs) => {
    const short = gaps.filter(({ ms }) => ms <= longestMs);
    const spanMs = sum(short, ({ ms }) => ms);
    const isEnough = spanMs > 0 && sum(short, ({ admitted }) => admitted) >= FEWEST_REFUSALS;
    return isEnough ? (MINUTE_MS * sum(short, ({ amount }) => amount)) / spanMs : [];
  });
  return rates.find((rate) => rate >= 0.8 * Math.max(...rates));
}

function report(refusals: Some<Sent>, limit: Limit): Finding {
  const cases = lostFirst(refusals);
  const leg = legOf(cases[0].attempt);
  const pace = paceUnder(limit);
  const failed = failedAmong(cases);
  const policy = policyBehind(refusals);
  return findingOf(cases, {
    rule: "rate_limited",
    severity: failed > 0 ? "high" : "medium",
    subject: [],
    leg,
    sentence: `${legName(leg)} refused ${plural(cases.length, "attempt")} when your own load passed about ${limitInWords(limit)}. More retries cannot raise that: they compete for the same capacity.`,
    fix: `Give the calls to this leg a pace of ${paceInWords(pace)}, so that they wait their turn. If demand stays above that, ask for a higher limit or move work to another leg.`,
    cost: {
      note: "The refused attempts and their waits.",
      spend: spendOn(cases.map(({ attempt }) => attempt)),
      time: timeLostOn(cases),
      failed_dispatches: failed,
    },
    filter: { status: "429" },
    ...(policy && { suggested_policy: writtenOut(resolvePolicy({ ...policy, pace: { ...policy.pace, ...pace } })) }),
  });
}

/** The policy that most of the refused dispatches ran under, inferred where they do not declare it. */
function policyBehind(cases: Some<Case>): Policy | null {
  const kinds = groupsOf(dispatchesOf(cases), ({ runtime, policy }) => [runtime, JSON.stringify(policy)]);
  const usual = isSome(kinds) ? highest(kinds, ({ length }) => length) : dispatchesOf(cases);
  const declared = wholePolicyOf(usual[0]);
  if (declared) return { ...declared, ladder: null };
  const recording = recorder();
  for (const dispatch of usual.slice(-MOST_FOR_INFERENCE)) {
    const attempts = dispatch.attempts.map((attempt) => ({ ...attempt, ...chargeOf(attempt.cost) }));
    recording.add({ ...dispatch, attempts }, true);
  }
  return inferPolicy(recording.finish().dispatches);
}
