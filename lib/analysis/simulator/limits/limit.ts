import { range, sum } from "d3-array";
import { itemAt, median } from "@/lib/analysis/simulator/numbers";
import type { RecordedAttempt } from "@/lib/analysis/simulator/record/types";
import { MINUTE_MS, SECOND_MS } from "@/lib/base/units";
import type { RateLimit } from "@/lib/contract/schemas/simulate";
import { domainOf } from "@/lib/core/retry";
import { plainRule } from "./candidates";
import { limiterOf, type Measure, offer, type Rule } from "./limiter";
import { contradictions, discrepancy, roomsUnder, type Sent, type Trace, traceIn, withImputedCosts } from "./trace";

/** One of a leg's rate limits. */
export interface Limit {
  basis: RateLimit["basis"];
  /** The rules that reproduce the record about equally well, the best first. Runs take them in turn. */
  rules: Rule[];
  /** The leg's attempts, in which `refused` marks those that this limit refused. */
  trace: Trace;
  /** The admissions by which the best rule differs from the record, as a share of the refusals. */
  misfit: number;
  /** False where no rule reproduces the refusals, or where they are one run, which many rules would. */
  isReproduced: boolean;
  /** The rule as it was in the record, for the delays that its queue added there. Null if nothing shows it. */
  recordedRule: Rule | null;
  /** Set if a refusal's Retry-After names the time until there is room, rounded up to this. */
  retryAfterStepMs: number | null;
}

/** A rule is taken to reproduce the record up to this misfit, and to be exact up to the second. */
export const MISFIT = { reproduced: 0.17, exact: 0.005 };

/** A run of refusals is an outage if a rule would have admitted this many of them. */
export const LONG_RUN = { exact: 3, rough: 12 };

export function kindOf({ algorithm, measure }: Rule): RateLimit["kind"] {
  if (algorithm === "slots") return "concurrency";
  return measure === "requests" ? "requests" : "tokens";
}

export function refusalsOf({ trace }: Pick<Limit, "trace">): RecordedAttempt[] {
  return trace.sent.flatMap(({ verdict, attempt }) => (verdict === "refused" ? [attempt] : []));
}

/** Gateways refuse with 503 as well as 429, and nginx does so by default. No pace cures a spent quota. */
export function couldBeRefusal({ result: { settlement, failure } }: RecordedAttempt): boolean {
  if (settlement !== "failed" || !failure || failure.fault === "quota") return false;
  return failure.status == null ? domainOf(failure) === "account" : [429, 503, 529].includes(failure.status);
}

export function withRefusals(attempts: readonly Sent[], refusals: readonly Sent[]): Sent[] {
  const refused = new Set(refusals);
  return attempts.map((each) => (refused.has(each) ? { ...each, verdict: "refused" } : each));
}

/** The rate for each millisecond that the leg's replies usually stated. */
export function statedRate(sent: readonly Sent[], measure: Measure, share: number): number | null {
  const key = measure === "requests" ? "requests_per_minute" : "tokens_per_minute";
  const perMinute = median(sent.flatMap(({ attempt }) => attempt.rateLimit?.[key] ?? []));
  return perMinute ? (perMinute * share) / MINUTE_MS : null;
}

/**
 * Leaves to the outage model the refusals that a rule cannot have made. If the rule reproduces all the others, they are
 * any that met room. If not, it is given the benefit of the doubt, and they are only the unbroken runs of refusals
 * of which it would have admitted many.
 */
export function attributed(trace: Trace, rule: Rule): Trace {
  const { sent, usualCost } = trace;
  const [fed, free] = [roomsUnder(contradictions, rule, trace), roomsUnder(discrepancy, rule, trace)];

  function without(slack: number, longRun: number): Trace {
    const others = new Set<number>();
    let admissible: number[] = [];
    for (const [index, { verdict, cost }] of sent.entries()) {
      if (verdict === "refused" && itemAt(free, index) >= cost) admissible.push(index);
      if (verdict === "refused" && itemAt(fed, index) >= cost + slack) others.add(index);
      if (verdict !== "admitted" && index < sent.length - 1) continue;
      if (admissible.length >= longRun)
        for (const each of range(itemAt(admissible, 0), (admissible.at(-1) as number) + 1)) others.add(each);
      admissible = [];
    }
    return { ...trace, sent: sent.map((each, index) => (others.has(index) ? { ...each, verdict: "failed" } : each)) };
  }

  const strict = without(usualCost / 2, LONG_RUN.exact);
  const isExact = discrepancy(rule, strict) <= MISFIT.exact * refusalsOf({ trace: strict }).length;
  return isExact ? strict : without(Infinity, LONG_RUN.rough);
}

/** Null unless the rule's own waits match the recorded Retry-After better than a constant does. */
export function retryAfterStep(rule: Rule, trace: Trace): number | null {
  const limiter = limiterOf(rule);
  const waits: { askedMs: number; ownMs: number }[] = [];
  for (const { atMs, verdict, cost, isSized, latencyMs, attempt } of trace.sent) {
    const room = limiter.roomAt(atMs);
    if (verdict === "refused" && isSized && room < cost && attempt.retryAfterMs !== null) {
      waits.push({ askedMs: attempt.retryAfterMs, ownMs: limiter.waitMs(cost) });
    }
    if (verdict !== "failed") limiter.take(verdict === "admitted" ? cost : cost * rule.refusalCharge, latencyMs);
    else if (rule.chargesFailures) offer(limiter, rule, room, cost, attempt.latencyMs ?? 0);
  }
  const refusals = trace.sent.filter(({ verdict, isSized }) => verdict === "refused" && isSized).length;
  if (waits.length <= refusals / 4) return null;
  const stepMs = waits.every(({ askedMs }) => askedMs % SECOND_MS === 0) ? SECOND_MS : 1;
  const usualMs = median(waits.map(({ askedMs }) => askedMs)) as number;
  const ownError = sum(waits, ({ askedMs, ownMs }) => Math.abs(askedMs - Math.ceil(ownMs / stepMs) * stepMs));
  return ownError <= sum(waits, ({ askedMs }) => Math.abs(askedMs - usualMs)) ? stepMs : null;
}

/**
 * A limit that headers state, and that refused too little to be learnt, is a bucket of a minute's worth. It is left out
 * if the record contradicts it, or never used half of it.
 */
export function statedLimit(sent: Sent[], measure: Measure, share: number): Limit | null {
  const perMs = statedRate(sent, measure, share);
  const trace = perMs === null ? null : traceIn(measure, sent);
  if (!trace || perMs === null) return null;
  const rule = plainRule(trace, { capacity: perMs * MINUTE_MS, periodMs: MINUTE_MS });
  const rooms = roomsUnder(discrepancy, rule, trace);
  const denied = trace.sent.filter(({ verdict, cost }, index) => verdict === "admitted" && itemAt(rooms, index) < cost);
  if (denied.length > MISFIT.exact * sent.length || rooms.every((room) => room > rule.capacity / 2)) return null;
  return assumedLimit("reported", rule, trace);
}

/** A limit that is known from elsewhere. It takes the recorded refusals that it would have made. */
export function assumedLimit(basis: Limit["basis"], rule: Rule, suspects: Trace): Limit {
  const trace = attributed(withImputedCosts(suspects, rule), rule);
  const retryAfterStepMs = retryAfterStep(rule, trace);
  return { basis, rules: [rule], trace, misfit: 0, isReproduced: true, recordedRule: null, retryAfterStepMs };
}
