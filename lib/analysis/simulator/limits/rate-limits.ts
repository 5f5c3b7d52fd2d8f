import { group, max, sum } from "d3-array";
import { getOrCreate, itemAt, listOf, mean, median } from "@/lib/analysis/simulator/numbers";
import {
  type RecordedAttempt,
  type RecordedDispatch,
  type Recording,
  SUCCESS,
} from "@/lib/analysis/simulator/record/types";
import { formatInstant, MINUTE_MS, SECOND_MS } from "@/lib/base/units";
import type { GivenLimit, RateLimit } from "@/lib/contract/schemas/simulate";
import type { Leg } from "@/lib/core/ledger/words";
import { backoffMs, type Policy } from "@/lib/core/retry";
import { plainRule } from "./candidates";
import { learnLimits } from "./learn";
import { assumedLimit, couldBeRefusal, kindOf, type Limit, refusalsOf, withRefusals } from "./limit";
import { queuedMs, type Rule } from "./limiter";
import { attemptsOn, contradictions, roomsUnder, type Sent, traceIn } from "./trace";

/** The limits of one leg, and what those in force when it was recorded did to its attempts. */
export interface LegLimits {
  limits: Limit[];
  record: {
    refused: Set<RecordedAttempt>;
    /** What the provider behind the limits would have shown of an attempt that they changed. Null for nothing. */
    behind: Map<RecordedAttempt, RecordedAttempt | null>;
    /** For a dispatch that a limit on tokens always refused, one of the size that this implies. */
    sizedLike: Map<RecordedDispatch, RecordedDispatch>;
  };
}

/** Limits are learnt for this many of the busiest legs that show any sign of one. */
const MOST_LEGS = 12;
const UNSEEN_SUCCESS = { result: SUCCESS, latencyMs: null, retryAfterMs: null, cost: null, costIsWhole: false };

/** `share` is the part of the traffic that the recording holds. The limits that it meets are smaller by as much. */
export function learntLimits({ dispatches, legs }: Recording, share: number): Map<Leg, LegLimits> {
  const suspected = new Set<Leg>();
  for (const { attempts } of dispatches) {
    for (const attempt of attempts) if (attempt.rateLimit || couldBeRefusal(attempt)) suspected.add(attempt.leg);
  }
  const learnt = new Map<Leg, LegLimits>();
  for (const leg of legs.filter((each) => suspected.has(each)).slice(0, MOST_LEGS)) {
    const limits = learnLimits(attemptsOn(leg, dispatches), share);
    if (limits.length > 0) learnt.set(leg, { limits, record: recordUnder(limits) });
  }
  return learnt;
}

function recordUnder(limits: readonly Limit[]): LegLimits["record"] {
  const behind: LegLimits["record"]["behind"] = new Map();
  for (const { recordedRule: rule, trace } of limits) {
    if (rule?.queuesPast == null) continue;
    for (const [index, room] of roomsUnder(contradictions, rule, trace).entries()) {
      const { attempt, verdict } = itemAt(trace.sent, index);
      if (verdict !== "admitted" || attempt.latencyMs === null) continue;
      behind.set(attempt, { ...attempt, latencyMs: Math.max(1, attempt.latencyMs - queuedMs(rule, room)) });
    }
  }
  for (const limit of limits) {
    // Where other failures come before the limiter, a refusal shows that the leg was healthy.
    const showsHealth = !itemAt(limit.rules, 0).chargesFailures;
    for (const attempt of refusalsOf(limit))
      behind.set(attempt, showsHealth ? { ...attempt, ...UNSEEN_SUCCESS } : null);
  }
  const sent = limits.flatMap(({ trace }) => trace.sent);
  const sizedLike = new Map(sent.flatMap((each) => (each.sizedLike ? [[each.dispatch, each.sizedLike]] : [])));
  return { refused: new Set(limits.flatMap(refusalsOf)), behind, sizedLike };
}

/** Puts the given limits in place of those learnt for their legs. */
export function withGiven(
  learnt: ReadonlyMap<Leg, LegLimits>,
  given: readonly GivenLimit[],
  { dispatches, legFor }: Recording,
  share: number,
): Map<Leg, LegLimits> {
  const all = new Map(learnt);
  for (const [leg, stated] of group(given, ({ provider, model }) => legFor({ provider, model }))) {
    const before = learnt.get(leg);
    const attempts = attemptsOn(leg, dispatches);
    const suspects = withRefusals(
      attempts,
      attempts.filter(({ attempt }) => couldBeRefusal(attempt)),
    );
    const limits = stated.flatMap((each) => limitFrom(each, before?.limits ?? [], suspects, share) ?? []);
    const isUnchanged = limits.length === before?.limits.length && limits.every((each) => before.limits.includes(each));
    if (limits.length > 0 && !isUnchanged) all.set(leg, { limits, record: before?.record ?? recordUnder(limits) });
  }
  return all;
}

/** A given limit works like the learnt one of its kind, if there is one. Null if no tokens were counted on its leg. */
function limitFrom(given: GivenLimit, learnt: readonly Limit[], suspects: Sent[], share: number): Limit | null {
  const like = learnt.find(({ rules }) => kindOf(itemAt(rules, 0)) === given.kind);
  const known = like && sizeOf(itemAt(like.rules, 0), share);
  const keys = ["per_minute", "burst", "concurrent"] as const;
  if (like && keys.every((key) => given[key] === known?.[key])) return like;

  const trace = like?.trace ?? traceIn(given.kind === "tokens" ? "tokens" : "requests", suspects);
  if (!trace) return null;
  const algorithm = given.kind === "concurrency" ? "slots" : "bucket";
  const rule = resized(like?.rules[0] ?? plainRule(trace, { algorithm, periodMs: MINUTE_MS }), given, share);
  if (like) return { ...like, basis: "given", rules: [rule], isReproduced: true };
  const limit = assumedLimit("given", rule, trace);
  return { ...limit, retryAfterStepMs: learnt[0] ? learnt[0].retryAfterStepMs : limit.retryAfterStepMs };
}

function resized(rule: Rule, { per_minute: perMinute, burst, concurrent }: GivenLimit, share: number): Rule {
  if (rule.algorithm === "slots") return { ...rule, capacity: Math.max(1, Math.round((concurrent as number) * share)) };
  const perMs = ((perMinute as number) * share) / MINUTE_MS;
  const capacity = Math.max(rule.usualCost, burst === undefined ? perMs * rule.periodMs : burst * share);
  const unrecordedShare = Math.min(0.9, (rule.unrecordedShare * rule.capacity) / rule.periodMs / perMs);
  return { ...rule, capacity, periodMs: capacity / perMs, unrecordedShare };
}

const tidy = (value: number) => Number(value.toPrecision(4));

function sizeOf(
  { algorithm, capacity, periodMs }: Rule,
  share: number,
): Pick<RateLimit, "per_minute" | "burst" | "concurrent"> {
  if (algorithm === "slots") return { concurrent: Math.round(capacity / share) };
  return { per_minute: tidy((capacity * MINUTE_MS) / periodMs / share), burst: tidy(capacity / share) };
}

/** First attempts, as work for a limit that does `perMs` of it. For slots, work is time spent in one. */
function demandOn({ rules, trace }: Limit) {
  const rule = itemAt(rules, 0);
  const isSlots = rule.algorithm === "slots";
  const arrivals = trace.sent
    .filter(({ attempt, dispatch }) => attempt === dispatch.attempts.find(({ leg }) => leg === attempt.leg))
    .map(({ attempt, atMs, cost, latencyMs }) => ({ atMs: atMs - attempt.heldMs, work: isSlots ? latencyMs : cost }))
    .sort((a, b) => a.atMs - b.atMs);
  if (isSlots)
    return { arrivals, perMs: rule.capacity, burst: rule.capacity * mean(arrivals.map(({ work }) => work)), unitMs: 1 };
  const perMs = (rule.capacity / rule.periodMs) * (1 - rule.unrecordedShare);
  return { arrivals, perMs, burst: rule.capacity, unitMs: MINUTE_MS };
}

const MOST_STEPS = 240;

/** A step of several minutes shows its busiest one, since a mean would hide a short overload. */
function loadOn(limit: Limit, dispatches: readonly RecordedDispatch[], share: number): RateLimit["load"] {
  const { arrivals, perMs, unitMs } = demandOn(limit);
  const timed = dispatches.filter((dispatch) => dispatch.timed);
  const [fromMs, toMs] = [timed[0]?.atMs, timed.at(-1)?.atMs];
  if (fromMs === undefined || toMs === undefined) return [];
  const stepMs = Math.ceil((toMs - fromMs + 1) / MOST_STEPS / SECOND_MS) * SECOND_MS;
  const parts = Math.max(1, Math.floor(stepMs / MINUTE_MS));
  const partMs = stepMs / parts;
  const steps = new Map<number, Map<number, number>>();
  for (const { atMs, work } of arrivals) {
    const part = Math.floor((atMs - fromMs) / partMs);
    const step = getOrCreate(steps, Math.floor(part / parts), () => new Map<number, number>());
    step.set(part, (step.get(part) ?? 0) + work);
  }
  return listOf(Math.floor((toMs - fromMs) / stepMs) + 1, (step) => ({
    at: formatInstant(fromMs + step * stepMs),
    demand: tidy(((max(steps.get(step)?.values() ?? []) ?? 0) * unitMs) / partMs / share),
    capacity: tidy((perMs * unitMs) / share),
  }));
}

export function described(leg: Leg, limit: Limit, dispatches: readonly RecordedDispatch[], share: number) {
  const rule = itemAt(limit.rules, 0);
  return {
    ...leg,
    kind: kindOf(rule),
    ...sizeOf(rule, share),
    basis: limit.basis,
    algorithm: rule.algorithm,
    refusals_count: rule.refusalCharge > 0.1,
    unrecorded_share: tidy(rule.unrecordedShare),
    reproduced: limit.isReproduced,
    refused: Math.round(refusalsOf(limit).length / share),
    load: loadOn(limit, dispatches, share),
  };
}

/** Retries cannot help if this share of a leg's dispatches would run out of patience even in an orderly queue. */
const TURNED_AWAY = 0.01;
const MOST_WAITS = 100;

/** Whether demand stays above a limit for longer than the policy waits, so that no timing of retries serves it all. */
export function retriesCannotHelp(limit: Limit, policy: Policy): boolean {
  if (!limit.isReproduced) return false;
  const { arrivals, perMs, burst } = demandOn(limit);
  const askedMs = median(refusalsOf(limit).flatMap(({ retryAfterMs }) => retryAfterMs ?? []));
  const waitMs = (retry: number) =>
    Math.max(backoffMs(policy.backoff, retry, 1), policy.retry_after.mode === "ignore" ? 0 : (askedMs ?? 0));
  const isEndless = policy.pace !== null || policy.max_retries === null;
  const waitsMs = isEndless ? Infinity : sum(listOf(Math.min(MOST_WAITS, policy.max_retries as number), waitMs));
  const servable = burst + perMs * Math.min(waitsMs, policy.deadline_ms ?? Infinity);

  let [backlog, lastMs, turnedAway] = [0, 0, 0];
  for (const { atMs, work } of arrivals) {
    backlog = Math.max(0, backlog - perMs * (atMs - lastMs));
    lastMs = atMs;
    if (backlog + work > servable) turnedAway++;
    else backlog += work;
  }
  return turnedAway > TURNED_AWAY * arrivals.length;
}
