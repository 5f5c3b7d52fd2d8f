import { bisector, bisectRight, deviation, range, sum } from "d3-array";
import { itemAt, mean, median } from "@/lib/analysis/simulator/numbers";
import { drawAt } from "@/lib/analysis/simulator/random";
import { type RecordedAttempt, type RecordedDispatch, SUCCESS } from "@/lib/analysis/simulator/record/types";
import { promptTokens, type Usage } from "@/lib/core/ledger/usage";
import type { Leg } from "@/lib/core/ledger/words";
import { limiterOf, type Measure, offer, type Rule } from "./limiter";

/** A recorded attempt, as a limiter saw it. */
export interface Sent {
  attempt: RecordedAttempt;
  dispatch: RecordedDispatch;
  atMs: number;
  /** A `failed` attempt failed for some other reason than this limit. */
  verdict: "admitted" | "refused" | "failed";
  /** How long it took, or would have taken if it had been admitted. */
  latencyMs: number;
  cost: number;
  /** False where the dispatch has no token counts, and `cost` is a guess. */
  isSized: boolean;
  /** The dispatch that such a guess was taken from. */
  sizedLike: RecordedDispatch | null;
}

/** One leg's attempts in time order, with their costs in one measure. */
export interface Trace {
  measure: Measure;
  usualCost: number;
  /** The known costs, in order of size. */
  costs: number[];
  sent: Sent[];
}

/** The attempts on a leg, with none yet taken for a refusal. */
export function attemptsOn(leg: Leg, dispatches: readonly RecordedDispatch[]): Sent[] {
  const sent: Sent[] = [];
  let latestMs: number | null = null;
  for (const dispatch of dispatches.filter(({ timed }) => timed)) {
    const attempts = dispatch.attempts.filter((attempt) => attempt.leg === leg);
    latestMs = attempts.find(({ result }) => result === SUCCESS)?.latencyMs ?? latestMs;
    for (const attempt of attempts) {
      const verdict = attempt.result.settlement === "failed" ? "failed" : "admitted";
      // An attempt of unknown length holds no slot.
      const latencyMs = (verdict === "failed" ? latestMs : attempt.latencyMs) ?? latestMs ?? 0;
      sent.push({ attempt, dispatch, atMs: attempt.atMs, verdict, latencyMs, cost: 1, isSized: true, sizedLike: null });
    }
  }
  return sent.sort((a, b) => a.atMs - b.atMs);
}

export function costIn(measure: Measure, usage: Usage | null): number | null {
  if (measure === "requests") return 1;
  if (!usage || usage.input === null || usage.output === null) return null;
  if (measure === "output_tokens") return usage.output;
  if (measure === "uncached_tokens") return promptTokens({ ...usage, cacheRead: null });
  return promptTokens(usage) + (measure === "tokens" ? usage.output : 0);
}

/** Null where most of the admitted attempts have no cost in this measure. */
export function traceIn(measure: Measure, attempts: readonly Sent[]): Trace | null {
  const admitted = attempts.filter(({ verdict }) => verdict === "admitted");
  const costs = admitted.flatMap(({ dispatch }) => costIn(measure, dispatch.usage) ?? []).sort((a, b) => a - b);
  const usualCost = measure === "requests" ? 1 : mean(costs);
  if (costs.length < admitted.length / 2 || !(usualCost > 0)) return null;
  const sent = attempts.map((each) => {
    const cost = costIn(measure, each.dispatch.usage);
    return { ...each, cost: cost ?? usualCost, isSized: cost !== null };
  });
  return { measure, usualCost, costs, sent };
}

/** A refusal may have another cause than the limit, and an admission cannot, so it counts for more. */
const ADMISSION_WEIGHT = 3;

/**
 * Feeds a rule the recorded answers, and adds up how far it contradicts them, in usual costs. A bucket's level is
 * corrected at each contradiction, so that one error is counted once. `rooms` gets the room that each attempt met.
 */
export function contradictions(rule: Rule, { sent, usualCost, costs }: Trace, rooms?: Float64Array): number {
  const limiter = limiterOf(rule);
  const isBucket = rule.algorithm === "bucket";
  // A count of requests is whole, so room for exactly one more already contradicts a refusal.
  const step = !isBucket && rule.measure === "requests" ? 1 : 0;
  let total = 0;
  for (let index = 0; index < sent.length; index++) {
    const { atMs, verdict, cost, isSized, latencyMs, attempt } = sent[index] as Sent;
    const room = limiter.roomAt(atMs);
    if (rooms) rooms[index] = room;
    if (verdict === "failed") {
      if (rule.chargesFailures) offer(limiter, rule, room, cost, attempt.latencyMs ?? 0);
    } else if (verdict === "admitted") {
      if (room < cost) total += ADMISSION_WEIGHT * Math.log1p((cost - room) / usualCost);
      limiter.take(isBucket ? Math.max(0, Math.min(cost, room)) : cost, latencyMs);
    } else {
      const spare = room - (isSized ? cost : (costs.at(-1) as number));
      // A bucket that is full has no level to correct, so the contradiction counts in whole.
      const errs = isBucket && room >= rule.capacity ? usualCost : spare + step;
      if (spare >= 0) total += Math.log1p(Math.min(errs, isBucket ? usualCost : Infinity) / usualCost);
      // The more requests would have fitted, the less likely it is that one of unknown size was refused.
      if (!isSized) total += (bisectRight(costs, room) / costs.length) ** 2 / 2;
      const correction = isBucket ? Math.min(spare, usualCost) : 0;
      limiter.take(Math.max(correction, cost * rule.refusalCharge), latencyMs);
    }
  }
  return total;
}

/** Admissions are compared over this many attempts at a time, so that the order of two close ones does not matter. */
const BATCH = 32;

/** Lets a rule answer the recorded attempts by itself, and counts the admissions by which it differs from the record. */
export function discrepancy(rule: Rule, trace: Trace, rooms?: Float64Array): number {
  return sumOverBatches(rule, trace, Math.abs, rooms);
}

/**
 * The same with each batch's difference squared. Unrecorded traffic takes nothing from most batches and a little from
 * a few, so least absolute differences, which follow the median, would find too little of it.
 */
export function squaredDiscrepancy(rule: Rule, trace: Trace): number {
  return sumOverBatches(rule, trace, (surplus) => surplus * surplus);
}

function sumOverBatches(rule: Rule, { sent }: Trace, lossOf: (surplus: number) => number, rooms?: Float64Array) {
  const limiter = limiterOf(rule);
  let [total, surplus] = [0, 0];
  for (let index = 0; index < sent.length; index++) {
    const { atMs, verdict, cost, latencyMs, attempt } = sent[index] as Sent;
    const room = limiter.roomAt(atMs);
    if (rooms) rooms[index] = room;
    if (verdict !== "failed") {
      surplus += Number(offer(limiter, rule, room, cost, latencyMs)) - Number(verdict === "admitted");
    } else if (rule.chargesFailures) offer(limiter, rule, room, cost, attempt.latencyMs ?? 0);
    if (index % BATCH === BATCH - 1) {
      total += lossOf(surplus);
      surplus = 0;
    }
  }
  return total + lossOf(surplus);
}

export function roomsUnder(pass: typeof discrepancy, rule: Rule, trace: Trace): Float64Array {
  const rooms = new Float64Array(trace.sent.length);
  pass(rule, trace, rooms);
  return rooms;
}

const byCost = bisector(({ cost }: Sent) => cost);

/**
 * Gives a cost to each dispatch that never got its tokens counted. All that is known is that it did not fit the room
 * that it met, so it takes the cost of a larger one, the largest first (Efron's redistribution to the right).
 */
export function withImputedCosts(trace: Trace, rule: Rule): Trace {
  if (trace.measure === "requests") return trace;
  const rooms = roomsUnder(contradictions, rule, trace);
  const bounds = new Map<RecordedDispatch, number>();
  for (const [index, { dispatch, verdict, isSized }] of trace.sent.entries()) {
    if (!isSized && verdict === "refused")
      bounds.set(dispatch, Math.max(bounds.get(dispatch) ?? 0, itemAt(rooms, index)));
  }
  const pool = trace.sent.filter(({ verdict, isSized }) => verdict === "admitted" && isSized);
  pool.sort((a, b) => a.cost - b.cost);
  const donors = new Map<RecordedDispatch, Sent>();
  for (const [dispatch, bound] of [...bounds].sort((a, b) => b[1] - a[1])) {
    const first = Math.min(byCost.right(pool, bound), pool.length - 1);
    const index = first + Math.floor(drawAt(dispatch.key, -9) * (pool.length - first));
    donors.set(dispatch, itemAt(pool, index));
    pool.splice(index, 0, itemAt(pool, index));
  }
  const sent = trace.sent.map((each) => {
    const donor = donors.get(each.dispatch);
    return donor ? { ...each, cost: donor.cost, sizedLike: donor.dispatch } : each;
  });
  return { ...trace, sent };
}

/** The indices of the refusals that directly follow an admission. */
export function onsetsIn(sent: readonly Sent[]): number[] {
  return sent.flatMap(({ verdict }, index) =>
    verdict === "refused" && sent[index - 1]?.verdict === "admitted" ? [index] : [],
  );
}

/** Load is measured over this many dispatches. A bucket that holds hundreds is emptied only by a burst of more. */
const LOOKBACKS = [1, 3, 10, 30, 100, 300];
const FEWEST_ONSETS = 12;
/** On a load scale from 0 to 1, this is arrivals about 4% quicker. Less can be significant in very regular traffic. */
const LEAST_EFFECT = 0.01;
const BLOCKS = 60;
const SHIFTS = 200;
/** In standard deviations. One of the lookbacks is over either by chance about once in 1,000 records. */
const SIGNIFICANT = { overBlocks: 4, overShifts: 3.5 };

/**
 * Tests whether refusals begin when dispatches have been arriving quickly. Retries are left out, and so is any
 * dispatch that comes just after a failure, since failures cause load too.
 */
export function followsLoad(sent: readonly Sent[]): boolean {
  const firsts = sent.filter(({ attempt, dispatch }) => attempt === dispatch.attempts[0]);
  return LOOKBACKS.some((lookback) => {
    const cases = range(lookback, firsts.length).filter(
      (index) => firsts[index]?.verdict !== "failed" && firsts[index - 1]?.verdict === "admitted",
    );
    const refused = cases.map((index) => Number(firsts[index]?.verdict === "refused"));
    if (cases.length < BLOCKS || sum(refused) < FEWEST_ONSETS) return false;
    const spansMs = cases.map((index) => itemAt(firsts, index).atMs - itemAt(firsts, index - lookback).atMs);
    const usualMs = median(spansMs);
    if (!usualMs) return false;
    const loads = spansMs.map((spanMs) => usualMs / (usualMs + spanMs));
    const usualLoad = mean(loads);
    return areCorrelated(
      refused,
      loads.map((load) => load - usualLoad),
    );
  });
}

/**
 * Both onsets and load come in clusters, which two tests allow for. A t-test over blocks of time finds a weak effect
 * that runs through the record. Shifting the onsets along the record (a circular permutation test) finds a strong one
 * that is confined to a few blocks.
 */
function areCorrelated(refused: readonly number[], excessLoads: readonly number[]): boolean {
  const { length } = refused;
  const onsets = range(length).filter((index) => refused[index]);
  const excessAt = (shift: number) => mean(onsets.map((index) => excessLoads[(index + shift) % length] as number));
  if (excessAt(0) < LEAST_EFFECT) return false;
  const byChance = range(1, SHIFTS).map((step) => excessAt(Math.floor((step * length) / SHIFTS)) ** 2);
  if (excessAt(0) > SIGNIFICANT.overShifts * Math.sqrt(mean(byChance))) return true;

  const products = refused.map((each, index) => (each - onsets.length / length) * itemAt(excessLoads, index));
  const edge = (block: number) => Math.floor((block * length) / BLOCKS);
  const blocks = range(BLOCKS).map((block) => sum(products.slice(edge(block), edge(block + 1))));
  return mean(blocks) > (SIGNIFICANT.overBlocks * (deviation(blocks) as number)) / Math.sqrt(BLOCKS);
}
