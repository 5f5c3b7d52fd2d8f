import { greatest, group, least, mean, quantileSorted, range, variance } from "d3-array";
import { itemAt } from "@/lib/analysis/simulator/numbers";
import { refined, type Scored, sharedForms, startingRules } from "./candidates";
import {
  attributed,
  couldBeRefusal,
  kindOf,
  type Limit,
  MISFIT,
  refusalsOf,
  retryAfterStep,
  statedLimit,
  statedRate,
  withRefusals,
} from "./limit";
import { type Measure, queuedMs, type Rule } from "./limiter";
import { endsShut, hasLimitStatus, soleRunIn, withoutLongRuns } from "./refusal-runs";
import {
  contradictions,
  discrepancy,
  followsLoad,
  onsetsIn,
  roomsUnder,
  type Sent,
  squaredDiscrepancy,
  type Trace,
  traceIn,
  withImputedCosts,
} from "./trace";

interface Signs {
  /** Refusals follow the load. */
  isDriven: boolean;
  /** They do, or their status is that of a rate limit. */
  isLikely: boolean;
}

const MEASURES: Measure[] = ["requests", "tokens", "prompt_tokens", "uncached_tokens", "output_tokens"];
/** Families are compared on this many attempts in a row, and the best of them are refined on this many. */
const ATTEMPTS = { compared: 5000, refined: 30_000 };
const FINALISTS = 3;
/** No other measure is tried once one has fewer contradictions than this for each onset of refusals. */
const CLEAR_WIN = 0.05;
const MOST_LIMITS = 2;
/** Refusals must begin at least this often to show a pattern. */
const FEWEST_ONSETS = 3;
/** Fewer will do if a rule foresees them all, in a record with this many attempts and this many times its capacity. */
const WITH_FEW_ONSETS = { attempts: 500, capacities: 8, refusals: 12 };
/** Some rule would fit a shorter record by chance. */
const FEWEST_ATTEMPTS = 50;
/** Where the test of load is not significant, a rule must score this well before refining, and this well after. */
const FORESIGHT = { promising: 0.35, convincing: 0.7 };

/** A queue must explain this share of the latencies' variance, plus the second number over their count. */
const QUEUE_GAIN = { least: 0.02, byChance: 12 };

/** Learns the limits that a leg's attempts met. `share` is the part of the traffic that the record holds. */
export function learnLimits(attempts: readonly Sent[], share: number): Limit[] {
  const limits: Limit[] = [];
  let open = attempts.filter(({ attempt }) => couldBeRefusal(attempt));
  const byStatus = () => [...group(open, ({ attempt }) => attempt.result.failure?.status).values()];
  const marked = (suspects: readonly Sent[]) => withRefusals(attempts, suspects);
  for (const status of byStatus().map((alike) => itemAt(alike, 0).attempt.result.failure?.status)) {
    const suspects = () => open.filter(({ attempt }) => attempt.result.failure?.status === status);
    while (limits.length < MOST_LIMITS) {
      const limit = learnOne(marked(suspects()), share);
      if (!limit) break;
      limits.push(limit);
      const explained = new Set(refusalsOf(limit));
      open = open.filter(({ attempt }) => !explained.has(attempt));
      if (!limit.isReproduced) break;
    }
    const last = limits.at(-1);
    if (last && limits.length === MOST_LIMITS && followsLoad(marked(suspects()))) last.isReproduced = false;
  }
  const unmet = (["requests", "tokens"] as const).filter((kind) =>
    limits.every(({ rules }) => kindOf(itemAt(rules, 0)) !== kind),
  );
  return [...limits, ...unmet.flatMap((measure) => statedLimit(marked(open), measure, share) ?? [])];
}

/** The stretch of attempts in which refusals begin most often. */
function busiestPart(sent: Sent[], length: number): Sent[] {
  const parts = range(0, Math.max(1, sent.length - length / 2), length / 2).map((from) =>
    sent.slice(from, from + length),
  );
  return greatest(parts, (part) => onsetsIn(part).length) ?? sent;
}

function learnOne(sent: Sent[], share: number): Limit | null {
  if (sent.length < FEWEST_ATTEMPTS) return null;
  const isDriven = followsLoad(sent);
  const isLikely = isDriven || sent.some((each) => each.verdict === "refused" && hasLimitStatus(each));
  function learntFrom(reading: Sent[], measures: readonly Measure[]): Limit | null {
    const rules = guessedRules(reading, measures, { isDriven, isLikely }, share);
    return rules && limitUnder(rules, sent, share);
  }

  const plain = isLikely ? learntFrom(sent, MEASURES) : null;
  if (plain?.isReproduced) return plain;
  // Outages with the limit's status pull a rule aside. A 503 is usually one, and gateways that refuse so count requests.
  const brief = withoutLongRuns(sent);
  const amongOutages = isLikely && brief === sent ? null : learntFrom(brief, ["requests"]);
  return amongOutages?.isReproduced ? amongOutages : (plain ?? amongOutages);
}

/** The rules that contradict the record least, the best first. Null if there is no sign of a limit. */
function guessedRules(
  sent: Sent[],
  measures: readonly Measure[],
  { isDriven, isLikely }: Signs,
  share: number,
): Rule[] | null {
  const refusals = sent.filter(({ verdict }) => verdict === "refused").length;
  const mayBeSeldomMet = isLikely && sent.length >= WITH_FEW_ONSETS.attempts && refusals >= WITH_FEW_ONSETS.refusals;
  const isShut = endsShut(sent);
  if (onsetsIn(sent).length < (mayBeSeldomMet || isShut ? 1 : FEWEST_ONSETS)) return null;
  const isShown = (rules: Rule[], trace: Trace, score: number) =>
    isDriven || isShut || rules.some((rule) => foresight(rule, trace) > score);
  const guess = bestGuesses(busiestPart(sent, ATTEMPTS.compared), measures, share);
  // Under a steady load, an outage that recurs on a schedule looks just like a window that has filled up.
  if (!isLikely) guess.rules = guess.rules.filter(({ algorithm }) => !algorithm.endsWith("window"));
  if (!isShown(guess.rules, guess.trace, FORESIGHT.promising)) return null;

  const whole = traceIn(guess.trace.measure, sent);
  if (!whole) return null;
  const rules = ranked(guess.rules.map((rule) => settled(rule, whole))).map(({ rule }) => rule);
  return isShown(rules, whole, FORESIGHT.convincing) ? rules : null;
}

/** Sets aside the refusals that had other causes, refines the guesses on the rest, and judges them. */
function limitUnder(guessed: Rule[], sent: Sent[], share: number): Limit {
  let guesses = guessed;
  const sized = withImputedCosts(traceIn(itemAt(guesses, 0).measure, sent) as Trace, itemAt(guesses, 0));
  const likeliest = (trace: Trace) => least(guesses, (rule) => discrepancy(rule, trace)) as Rule;
  let trace = attributed(sized, likeliest(sized));
  if (refusalsOf({ trace }).length < refusalsOf({ trace: sized }).length) {
    // The refusals that had other causes pulled the first fit aside.
    guesses = guesses.map((rule) => settled(rule, trace).rule);
    trace = attributed(sized, likeliest(trace));
  }
  const own = refinedPart(trace);
  const refusals = refusalsOf({ trace: own }).length;
  const lossOf = (rule: Rule) => squaredDiscrepancy(rule, own);
  const isExact = discrepancy(likeliest(own), own) <= MISFIT.exact * refusals;
  const starts = guesses.flatMap((rule) => (isExact ? [rule] : [rule, ...sharedForms(rule)]));
  const runs = ranked(starts.map((rule) => (isExact ? { rule, loss: lossOf(rule) } : refined(rule, lossOf))));
  const { rule, loss } = itemAt(runs, 0);
  const close = runs.filter((each) => each.loss <= 1.1 * loss + 1).slice(0, FINALISTS);

  const misfit = discrepancy(rule, own) / Math.max(1, refusals);
  const statedPerMs = statedRate(sent, rule.measure, share);
  const isStated = statedPerMs !== null && Math.abs(rule.capacity / rule.periodMs / statedPerMs - 1) < 0.05;
  const rules = close.map((each) => withQueue(each.rule, trace));
  return {
    basis: isStated && rule.algorithm !== "slots" ? "reported" : "inferred",
    rules,
    trace,
    misfit,
    isReproduced: misfit <= MISFIT.reproduced && refusals >= FEWEST_ONSETS && !soleRunIn(trace.sent),
    recordedRule: itemAt(rules, 0),
    retryAfterStepMs: retryAfterStep(rule, trace),
  };
}

function refinedPart(trace: Trace): Trace {
  return { ...trace, sent: busiestPart(trace.sent, ATTEMPTS.refined) };
}

function settled(rule: Rule, trace: Trace): Scored {
  const part = refinedPart(trace);
  const lossOf = (each: Rule) => contradictions(each, part);
  // A simplex can collapse on a narrow ridge, so the search starts afresh once.
  return refined(refined(rule, lossOf).rule, lossOf);
}

function ranked(scored: Scored[]): Scored[] {
  return scored.sort((a, b) => a.loss - b.loss);
}

/** The measure that contradicts the record least, and its best few rules. */
function bestGuesses(sent: Sent[], measures: readonly Measure[], share: number): { trace: Trace; rules: Rule[] } {
  const guesses: { trace: Trace; scored: Scored[]; loss: number }[] = [];
  for (const measure of measures) {
    const trace = traceIn(measure, sent);
    const isNew = guesses.every((guess) => guess.trace.usualCost !== trace?.usualCost);
    if (!trace || !isNew || (measure !== "requests" && trace.costs[0] === trace.costs.at(-1))) continue;
    const starts = startingRules(trace, statedRate(sent, measure, share));
    const scored = ranked(starts.map((rule) => refined(rule, (each) => contradictions(each, trace))));
    guesses.push({ trace, scored, loss: itemAt(scored, 0).loss });
    if (itemAt(scored, 0).loss < CLEAR_WIN * onsetsIn(sent).length) break;
  }
  const { trace, scored } = least(guesses, ({ loss }) => loss) as (typeof guesses)[number];
  const sized = withImputedCosts(trace, itemAt(scored, 0).rule);
  const run = ranked(scored.map(({ rule }) => ({ rule, loss: discrepancy(rule, sized) })));
  const finalists = [...scored.slice(0, 1), ...run.slice(0, FINALISTS)];
  return { trace, rules: [...new Set(finalists.map(({ rule }) => rule))] };
}

/**
 * The onsets of refusals that a rule foresees, as a share of all onsets and its false alarms. Failures that owe nothing
 * to the load are not expected to score over a half.
 */
function foresight(rule: Rule, trace: Trace): number {
  const rooms = roomsUnder(contradictions, rule, trace);
  const { sent, usualCost, costs } = trace;
  // A retry that obeys a Retry-After comes just as there is room, so a near miss counts for neither side.
  const margin = Math.min(usualCost, rule.capacity - usualCost) / 10;
  const lacking = ({ cost, isSized }: Sent, index: number) =>
    (isSized ? cost : (quantileSorted(costs, 0.95) as number)) - itemAt(rooms, index);
  const onsets = onsetsIn(sent);
  const foreseen = onsets.filter((index) => lacking(itemAt(sent, index), index) > 0).length;
  const falseAlarms = sent.filter(
    (each, index) => each.verdict === "admitted" && each.isSized && lacking(each, index) > margin,
  ).length;
  const isLong = sent.length * usualCost >= WITH_FEW_ONSETS.capacities * rule.capacity;
  return foreseen < (isLong ? Math.min(FEWEST_ONSETS, onsets.length) : FEWEST_ONSETS)
    ? 0
    : foreseen / (onsets.length + falseAlarms);
}

/**
 * A bucket is taken to queue requests if taking that wait off their latencies makes them vary less, beyond chance. The
 * part of a latency that goes with the reply's length would hide that, so it is regressed out.
 */
function withQueue(rule: Rule, trace: Trace): Rule {
  if (rule.algorithm !== "bucket") return rule;
  const rooms = roomsUnder(contradictions, rule, trace);
  const admitted = trace.sent.flatMap((each, index) =>
    each.verdict === "admitted" ? [{ ...each, room: itemAt(rooms, index) }] : [],
  );
  const usualTokens = mean(admitted, ({ attempt }) => attempt.outputTokens);
  const lengths = admitted.map(({ attempt: { outputTokens } }) =>
    outputTokens === null ? 0 : outputTokens - (usualTokens as number),
  );
  function spreadUnder(queueing: Rule): number {
    const servedMs = admitted.map(({ latencyMs, room }) => latencyMs - queuedMs(queueing, room));
    const covariance = mean(servedMs, (ms, index) => ms * itemAt(lengths, index)) as number;
    return Number(variance(servedMs)) - (covariance ** 2 / Number(variance(lengths)) || 0);
  }
  const queues = range(10).map((tenths) => ({ ...rule, queuesPast: (tenths * rule.capacity) / 10 }));
  const best = least(queues, spreadUnder) ?? rule;
  const leastGain = QUEUE_GAIN.least + QUEUE_GAIN.byChance / admitted.length;
  return spreadUnder(best) < (1 - leastGain) * spreadUnder(rule) ? best : rule;
}
