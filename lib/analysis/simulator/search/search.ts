import { least } from "d3-array";
import { getOrCreate, listOf } from "@/lib/analysis/simulator/numbers";
import { type Effort, FULL_EFFORT, type Prediction, predict, recordedFigures } from "@/lib/analysis/simulator/predict";
import { drawAt } from "@/lib/analysis/simulator/random";
import { recordWarnings, warningsOf } from "@/lib/analysis/simulator/report/warnings";
import { DEFAULT_SEED } from "@/lib/analysis/simulator/simulate";
import {
  hasFallbacks,
  rateLimitsOf,
  recordedPolicyOf,
  tallied,
  type Window,
  withLimits,
} from "@/lib/analysis/simulator/window";
import { configurationOf, writtenOut } from "@/lib/contract/configuration";
import { P99_GROWTH } from "@/lib/contract/names";
import type {
  Configuration,
  SearchLimits,
  SearchPoint,
  SearchReply,
  SearchRequest,
} from "@/lib/contract/schemas/search";
import type { Figures } from "@/lib/contract/schemas/simulate";
import type { Policy } from "@/lib/core/retry";
import { gridOf, isSensible, labelOf, startingPolicy, turning } from "./candidates";
import { DEADLINE, type Knob, knobsOf } from "./runtimes";

/** Policies are first compared roughly: on fewer runs, and on no more dispatches than this. */
const SCREENED_DISPATCHES = 25_000;
const SCREENING: Effort = { least: 2, leastWithGaps: 2, most: 12, attemptsPerDispatch: 1 };
const ROUNDS = 3;
const FRONTIER_POINTS = 10;
/** How many of the most promising policies may be checked in full before one proves to be within the limits. */
const CONTENDERS = 8;
/** A deadline is set at this share of the limit on p99, which leaves room for the interval. */
const DEADLINE_SHARE = 0.9;

/** Tries many policies on one fitted window. All get the same random draws, so that small differences are not noise. */
export function search(
  learnt: Window,
  request: Omit<SearchRequest, "filter">,
  onTrial = (_tried: number) => {},
): SearchReply {
  const { runtime, seed = DEFAULT_SEED } = request;
  const whole = withLimits(learnt, request.rate_limits);
  const rateLimits = rateLimitsOf(whole);
  const record = { recorded_policy: recordedPolicyOf(whole), has_fallbacks: hasFallbacks(whole) };
  const start = startingPolicy(record, runtime);
  const knobs = knobsOf(runtime, rateLimits);
  // Some runtimes never record a first attempt's latency. What is known of a duration still tells policies apart.
  const lowerBounds = recordedFigures(whole).unknown_durations > whole.total / 2;
  const window = lowerBounds ? tallied({ ...whole, lowerBounds }) : whole;
  const recorded = recordedFigures(window);
  const limits = withDefaults(request.limits ?? {}, recorded);

  const screening = thinned(window);
  const rough = trials(screening, seed, SCREENING, onTrial);
  const screened =
    window.dispatches.length === 0 ? [] : screen(rough, recordedFigures(screening), start, knobs, limits);
  const inFull = trials(window, seed, FULL_EFFORT, (tried) => onTrial(screened.length + tried));
  const isWithin = (trial: Trial) => isWithinLimits(trial, recorded, limits, true);

  const finalists = spaced(frontierOf(screened), FRONTIER_POINTS).map(({ policy }) => inFull.of(policy));
  const promising = within(screened, recordedFigures(screening), limits).slice(0, CONTENDERS);
  for (const { policy } of promising) if (isWithin(inFull.of(policy))) break;
  if (finalists.length > 0 && isSensible(start)) inFull.of(start);

  const frontier = frontierOf(inFull.all());
  const points = frontier.map((trial) =>
    pointOf(trial, start, configurationOf(runtime ?? null, trial.policy, record), isWithin(trial)),
  );
  const best = frontier.find(isWithin);
  const caveats = best ? warningsOf(best.caveats) : recordWarnings({ ...window, figures: recorded });
  return {
    dispatches: window.total,
    recorded,
    limits,
    rate_limits: rateLimits,
    runtime: runtime ?? null,
    tried: screened.length,
    frontier: points,
    best: points.find((point) => point.within_limits) ?? null,
    sampling: window.sampling,
    warnings: [...searchWarnings(window, recorded, limits, best !== undefined), ...caveats],
  };
}

/** A limit on p95 alone lets the slowest calls wait for minutes, so p99 has one unless it is lifted. */
function withDefaults(limits: SearchLimits, { duration_ms: { p99 } }: Figures): SearchLimits {
  return limits.p99_ms === undefined && p99 ? { ...limits, p99_ms: Math.ceil(P99_GROWTH * p99) } : limits;
}

function trials(window: Window, seed: number, effort: Effort, onTrial: (tried: number) => void) {
  const tried = new Map<string, Trial>();
  const run = (policy: Policy): Trial => {
    onTrial(tried.size);
    const { simulated, caveats } = predict(window, policy, seed, effort);
    return { policy, simulated, caveats };
  };
  return {
    of: (policy: Policy) => getOrCreate(tried, JSON.stringify(policy), () => run(policy)),
    all: () => [...tried.values()],
  };
}

/** A grid over the two main settings, and then each setting in turn around the best policy so far. */
function screen(
  rough: ReturnType<typeof trials>,
  recorded: Figures,
  start: Policy,
  knobs: readonly Knob[],
  limits: SearchLimits,
): Trial[] {
  const mostMs = limits.p99_ms ?? Infinity;

  function tryAll(policies: readonly Policy[]): void {
    const best = least(policies.filter(isSensible).map(rough.of), byFailures);
    if (!best || !knobs.includes(DEADLINE) || !(Number(best.simulated.duration_ms.p99) > DEADLINE_SHARE * mostMs))
      return;
    // Patience often pays only with a deadline that bounds it, and turning one setting at a time would miss the pair.
    rough.of({ ...best.policy, deadline_ms: Math.max(1, Number((DEADLINE_SHARE * mostMs).toPrecision(2))) });
  }

  const quickest = () => least(rough.all(), ({ simulated }) => simulated.duration_ms.p99 ?? simulated.attempts);

  tryAll(gridOf(start, knobs));
  // A pace can cure alone what the grid's leader cures with many retries, so each other setting is tried alone too.
  for (const knob of knobs.slice(2)) tryAll(turning(start, knob));
  for (let round = 0; round < ROUNDS; round++) {
    for (const knob of knobs.toReversed()) {
      const leader = within(rough.all(), recorded, limits)[0] ?? quickest();
      if (leader) tryAll(turning(leader.policy, knob));
    }
  }
  return rough.all();
}

function within(tried: readonly Trial[], recorded: Figures, limits: SearchLimits): Trial[] {
  return frontierOf(tried.filter((trial) => isWithinLimits(trial, recorded, limits, false)));
}

function thinned(window: Window): Window {
  const share = SCREENED_DISPATCHES / window.dispatches.length;
  if (share >= 1) return window;
  return tallied({ ...window, dispatches: window.dispatches.filter(({ key }) => drawAt(key, -6) < share) });
}

function pointOf(
  { policy, simulated }: Trial,
  start: Policy,
  configuration: Configuration,
  isWithin: boolean,
): SearchPoint {
  return {
    policy: writtenOut(policy),
    label: labelOf(policy, start),
    configuration,
    failed: simulated.failed,
    failed_interval: simulated.failed_interval,
    attempts: simulated.attempts,
    mean_ms: simulated.duration_ms.mean,
    p95_ms: simulated.duration_ms.p95,
    p99_ms: simulated.duration_ms.p99,
    spend_usd: simulated.spend_usd,
    within_limits: isWithin,
  };
}

function searchWarnings(window: Window, recorded: Figures, limits: SearchLimits, found: boolean): string[] {
  if (window.dispatches.length === 0) return ["No dispatch matches the filter, so there is nothing to search on."];
  return [
    !found && "No policy that was tried is within the limits. Raise one of them, or take a point from the frontier.",
    window.lowerBounds &&
      "Most durations are not known in whole, so these count only the known latencies and waits. The real ones are longer.",
    limits.spend_increase !== undefined &&
      recorded.spend_usd === null &&
      "No spend is known in this window, so the limit on spend was not applied.",
  ].filter((sentence) => sentence !== false);
}

interface Trial extends Pick<Prediction, "simulated" | "caveats"> {
  policy: Policy;
}

/** What a search minimises. A figure that is not known counts for no policy and against none. */
function aimsOf({ simulated: { failed, duration_ms, spend_usd } }: Trial): number[] {
  return [failed, duration_ms.p95 ?? Number.NaN, duration_ms.p99 ?? Number.NaN, Number(spend_usd ?? Number.NaN)];
}

function isAsGood(a: Trial, b: Trial): boolean {
  const theirs = aimsOf(b);
  return aimsOf(a).every((aim, index) => !(aim > (theirs[index] as number)));
}

function byFailures(a: Trial, b: Trial): number {
  const theirs = aimsOf(b);
  const firstDifference = aimsOf(a)
    .map((aim, index) => aim - (theirs[index] as number))
    .find(Boolean);
  return (
    firstDifference ??
    (a.simulated.attempts - b.simulated.attempts || a.simulated.unknown_costs - b.simulated.unknown_costs)
  );
}

/** The trials that no other beats on failures, p95, p99 and spend together, fewest failures first. Of equals, the first. */
function frontierOf(trials: readonly Trial[]): Trial[] {
  const frontier: Trial[] = [];
  for (const trial of trials.toSorted(byFailures)) {
    if (!frontier.some((kept) => isAsGood(kept, trial))) frontier.push(trial);
  }
  return frontier;
}

/**
 * Whether a trial meets the limits; with `surely`, at the upper ends of its intervals. A limit on an unknown figure is
 * not applied.
 */
function isWithinLimits({ simulated }: Trial, recorded: Figures, limits: SearchLimits, surely: boolean): boolean {
  const p95Ms = surely ? simulated.p95_duration_interval?.[1] : simulated.duration_ms.p95;
  const p99Ms = surely ? simulated.p99_duration_interval?.[1] : simulated.duration_ms.p99;
  const spend = surely ? simulated.spend_interval?.[1] : simulated.spend_usd;
  if (limits.p95_ms !== undefined && p95Ms != null && p95Ms > limits.p95_ms) return false;
  if (limits.p99_ms != null && p99Ms != null && p99Ms > limits.p99_ms) return false;
  if (limits.spend_increase === undefined || spend == null || recorded.spend_usd === null) return true;
  return Number(spend) <= Number(recorded.spend_usd) * (1 + limits.spend_increase);
}

/** Up to `count` of the items, evenly spaced, with both ends among them. */
function spaced<Item>(items: readonly Item[], count: number): Item[] {
  const wanted = new Set(listOf(count, (step) => Math.round((step * (items.length - 1)) / (count - 1))));
  return items.filter((_, index) => wanted.has(index));
}
