import { least, max } from "d3-array";
import { maximise } from "@/lib/analysis/simulator/health/time-scale";
import { clamp, itemAt, listOf, median } from "@/lib/analysis/simulator/numbers";
import { SECOND_MS } from "@/lib/base/units";
import type { Algorithm, Rule } from "./limiter";
import { contradictions, onsetsIn, roomsUnder, type Sent, type Trace } from "./trace";

const WINDOWS_MS = [1, 2, 5, 10, 15, 30, 60, 300, 3600].map((seconds) => seconds * SECOND_MS);
const BURSTS = [1.5, 6, 25, 100, 400];
const RATE_STEP = { fine: 1.06, coarse: 1.5 };
const PHASES = 6;
const AMPLE = 2 ** 40;
/** With fewer onsets of refusals than this, the limit may have stayed shut. */
const FEW_ONSETS = 12;

export function plainRule({ measure, usualCost }: Trace, settings: Partial<Rule>): Rule {
  const charges = { refusalCharge: 0, debt: 0, unrecordedShare: 0, chargesFailures: true, queuesPast: null };
  return {
    algorithm: "bucket",
    measure,
    usualCost,
    capacity: AMPLE,
    periodMs: 1,
    offsetMs: 0,
    ...charges,
    ...settings,
  };
}

/** For each family of limiters, the starting values that contradict the record least. */
export function startingRules(trace: Trace, statedPerMs: number | null): Rule[] {
  const { sent, usualCost, measure } = trace;
  const onsets = onsetsIn(sent);

  /** The capacity is what had usually been used when refusals began. */
  function sized(settings: Partial<Rule>): Rule {
    const rule = plainRule(trace, settings);
    const rooms = roomsUnder(contradictions, rule, trace);
    const used = median(onsets.map((index) => AMPLE - itemAt(rooms, index - 1) + itemAt(sent, index - 1).cost));
    return { ...rule, capacity: Math.max(usualCost, used ?? usualCost) };
  }

  const rates = (step: number) => [...ratesToTry(trace, step), ...(statedPerMs ? [statedPerMs] : [])];
  const bucket = (settings: Partial<Rule>, perMs: number, capacity: number) =>
    plainRule(trace, { ...settings, capacity, periodMs: capacity / perMs });
  const buckets = (chargesFailures: boolean) =>
    rates(RATE_STEP.fine).map((perMs) =>
      bucket({ chargesFailures }, perMs, backlogAtOnsets(trace, perMs, chargesFailures)),
    );
  // Charges for refusals hide the backlog, so these try a grid of sizes.
  const charging = (settings: Partial<Rule>) =>
    rates(RATE_STEP.coarse).flatMap((perMs) => BURSTS.map((burst) => bucket(settings, perMs, burst * usualCost)));
  // The longest Retry-After of a window is about its length.
  const askedMs = max(sent, ({ verdict, attempt }) => (verdict === "refused" ? attempt.retryAfterMs : null));
  const periods = [...new Set([...WINDOWS_MS, ...(askedMs ? [Math.ceil(askedMs / SECOND_MS) * SECOND_MS] : [])])];
  const windows = (algorithm: Algorithm, phases: number[], refusalCharge = 0) =>
    periods.flatMap((periodMs) =>
      phases.map((phaseMs) => sized({ algorithm, periodMs, offsetMs: phaseMs % periodMs, refusalCharge })),
    );

  const families = [buckets(true), windows("fixed_window", [0, ...reopenings(trace)]), windows("sliding_window", [0])];
  if (sent.some(({ verdict }) => verdict === "failed")) families.push(buckets(false));
  if (measure === "requests") {
    const roundTripMs = median(
      sent.flatMap(({ verdict, attempt }) => (verdict === "refused" && attempt.latencyMs) || []),
    );
    families.push(
      [0, roundTripMs ?? 0].map((offsetMs) => sized({ algorithm: "slots", offsetMs })),
      charging({ refusalCharge: 1 }),
      charging({ refusalCharge: 0.5, debt: 0.5 }),
      windows("sliding_window", [0], 1),
      windows("triggered_window", [0]),
      windows("weighted_window", [0]),
    );
  }
  // Retries can keep a bucket that charges for refusals empty for good, and only the first onset then shows its size.
  // A bucket that never refills fits such a record as well, so ties go to this family, and to its fastest rate.
  if (measure === "requests" && onsets.length < FEW_ONSETS) {
    const untilFirst = { ...trace, sent: sent.slice(0, (onsets[0] ?? 0) + 1) };
    const locking = (perMs: number) =>
      bucket({ refusalCharge: 1, debt: 1 }, perMs, backlogAtOnsets(untilFirst, perMs, true));
    families.unshift(rates(RATE_STEP.fine).reverse().map(locking));
  }
  return families.flatMap((rules) => least(rules, (rule) => contradictions(rule, trace)) ?? []);
}

/** How much a bucket that refills at this rate had usually given out when refusals began, which is about its size. */
function backlogAtOnsets({ sent, usualCost }: Trace, perMs: number, chargesFailures: boolean): number {
  const backlogs: number[] = [];
  let backlog = 0;
  for (let index = 0; index < sent.length; index++) {
    const { atMs, verdict, cost } = sent[index] as Sent;
    const before = sent[Math.max(0, index - 1)] as Sent;
    backlog = Math.max(0, backlog - perMs * (atMs - before.atMs));
    if (verdict === "refused" && before.verdict === "admitted") backlogs.push(backlog + cost / 2);
    if (verdict === "admitted" || (verdict === "failed" && chargesFailures)) backlog += cost;
  }
  return Math.max(usualCost, median(backlogs) ?? usualCost);
}

/** From the mean rate of admissions up to the usual rate of attempts, each `step` times the last. */
function ratesToTry({ sent, usualCost }: Trace, step: number): number[] {
  const spanMs = (from: number, to: number) => Math.max(1, itemAt(sent, to).atMs - itemAt(sent, from).atMs);
  const lowest = (1 + sent.filter(({ verdict }) => verdict === "admitted").length) / spanMs(0, sent.length - 1);
  const busy = 1 / (median(listOf(sent.length - 1, (index) => spanMs(index, index + 1))) as number);
  const steps = Math.max(2, Math.ceil(Math.log(busy / lowest) / Math.log(step)));
  return listOf(steps + 1, (index) => usualCost * lowest * step ** index);
}

/** Times at which a fixed window may have begun: where refusals ended most sharply, and where a Retry-After did. */
function reopenings({ sent }: Trace): number[] {
  const ends = sent.flatMap(({ verdict, atMs }, index) => {
    const before = sent[index - 1];
    return verdict === "admitted" && before?.verdict === "refused" ? [{ before, gapMs: atMs - before.atMs }] : [];
  });
  const sharpest = ends.sort((a, b) => a.gapMs - b.gapMs).slice(0, PHASES);
  const asked = sharpest
    .slice(0, 1)
    .flatMap(({ before: { atMs, attempt } }) => (attempt.retryAfterMs ? [atMs + attempt.retryAfterMs] : []));
  return [...sharpest.map(({ before, gapMs }) => before.atMs + gapMs / 2), ...asked];
}

/** Moves one of a rule's settings. A step of 1 is about as far as a starting value is likely to be off. */
type Axis = (rule: Rule, step: number) => Partial<Rule>;

const quota: Axis = ({ capacity, measure, algorithm, unrecordedShare }, step) => {
  const moved = capacity * 1.1 ** step;
  const isWhole = measure === "requests" && algorithm !== "weighted_window" && unrecordedShare === 0;
  return { capacity: isWhole ? Math.max(1, Math.round(moved)) : moved };
};
const burst: Axis = ({ capacity, periodMs, usualCost }, step) => {
  const factor = Math.max(1.6 ** step, usualCost / capacity);
  return { capacity: capacity * factor, periodMs: periodMs * factor };
};
const rate: Axis = ({ periodMs }, step) => ({ periodMs: periodMs * 1.15 ** step });
const length: Axis = ({ periodMs, capacity }, step) => ({
  periodMs: periodMs * 1.2 ** step,
  capacity: capacity * 1.2 ** step,
});
const phase: Axis = ({ offsetMs, periodMs }, step) => ({ offsetMs: offsetMs + (step * periodMs) / 50 });
const overhead: Axis = ({ offsetMs }, step) => ({ offsetMs: offsetMs + 5 * step });
const charge: Axis = ({ refusalCharge }, step) => ({ refusalCharge: clamp(refusalCharge + step / 4, 0, 1) });
const debt: Axis = (rule, step) => ({ debt: Math.max(0, rule.debt - step / 2) });
/** The limit grows along with the unrecorded traffic, so that what is left of it stays about the same. */
const unrecorded: Axis = ({ unrecordedShare: before, capacity }, step) => {
  const unrecordedShare = clamp(before + step / 10, 0.001, 0.9);
  return { unrecordedShare, capacity: (capacity * (1 - before)) / (1 - unrecordedShare) };
};

function axesOf({ algorithm, refusalCharge, unrecordedShare }: Rule): Axis[] {
  const shared = unrecordedShare > 0 ? [unrecorded] : [];
  if (algorithm === "bucket") return [burst, rate, ...shared, ...(refusalCharge > 0 ? [charge, debt] : [])];
  if (algorithm === "slots") return [quota, overhead];
  if (algorithm === "sliding_window" || algorithm === "triggered_window") return [length, quota];
  return [...shared, quota, phase];
}

/** The same rule, but with some traffic from outside the record, if its algorithm can have any. */
export function sharedForms(rule: Rule): Rule[] {
  const canShare = (rule.algorithm === "bucket" && rule.refusalCharge === 0) || rule.algorithm === "fixed_window";
  return canShare ? [2, 4.5].map((step) => ({ ...rule, ...unrecorded(rule, step) })) : [];
}

export interface Scored {
  rule: Rule;
  loss: number;
}

/** Descends from a rule to the nearby one with the least loss. */
export function refined(start: Rule, lossOf: (rule: Rule) => number): Scored {
  let best = { rule: start, loss: lossOf(start) };
  function lossAt(rule: Rule): number {
    const loss = lossOf(rule);
    if (loss < best.loss) best = { rule, loss };
    return loss;
  }
  const axes = axesOf(start);
  function moved(point: readonly number[]): Rule {
    const rule = { ...start };
    for (const [index, axis] of axes.entries()) Object.assign(rule, axis(rule, itemAt(point, index)));
    return rule;
  }
  if (best.loss > 0)
    maximise(axes.length, (point) => -lossAt(moved(point)), { close: 0.02, mostSteps: 30 * axes.length });
  lossAt({ ...best.rule, chargesFailures: !start.chargesFailures });
  return best;
}
