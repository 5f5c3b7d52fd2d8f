import { sum } from "d3-array";
import { itemAt, mean } from "@/lib/analysis/simulator/numbers";
import { GAP_COUNT } from "./chain";
import type { Timeline } from "./observations";
import { PERSISTENT } from "./parameters";
import type { PosteriorSample } from "./sampler";

// Summaries of a posterior sample, used to choose the next model to try and to judge how far to trust the fit.

/** Up to this many faulty requests are too few to affect the figures. */
export const FEW_FAULTS = 10;
const OUTAGE_FAILING = 0.9;
const ENOUGH_VARIANCE = 50;
/** An outage's ends count as well observed if the record places them within this share of its length. */
const PLAINLY_SEEN = 0.1;

/** The state with the highest score, other than the healthy state 0. Null if none scores above `least`. */
function topState(
  { parameters, path }: PosteriorSample,
  least: number,
  scoreOf: (seen: number, failing: number) => number,
) {
  const scores = parameters.emissions.map((emission, state) =>
    state === 0 ? least : scoreOf(path.filter((each) => each === state).length, 1 - itemAt(emission, 0)),
  );
  const state = scores.indexOf(Math.max(...scores));
  return state === 0 ? null : state;
}

/** The unhealthy state whose results vary most, if they vary enough that it could be two states. */
export function mostMixedState(sample: PosteriorSample): number | null {
  return topState(sample, ENOUGH_VARIANCE, (seen, failing) => seen * failing * (1 - failing));
}

/** The state with the most failures, if its ends are seen so poorly that the spread of its lengths matters. */
export function seldomSeenState({ times }: Timeline, sample: PosteriorSample): number | null {
  const { path, parameters } = sample;
  const state = topState(sample, 0, (seen, failing) => seen * failing);
  if (state === null) return null;
  const stayMs = 1 / sum(itemAt(parameters.rates, state));
  const blurs: number[] = [];
  for (let index = 1; index < path.length; index++) {
    const isEnd = (path[index] === state) !== (path[index - 1] === state);
    if (isEnd) blurs.push(Math.min(1, (itemAt(times, index) - itemAt(times, index - 1)) / stayMs));
  }
  return mean(blurs) > PLAINLY_SEEN ? state : null;
}

/** 1 for each state in which most attempts fail, and 0 for the others. */
export function downStates({ parameters }: PosteriorSample): number[] {
  return parameters.emissions.map((chances) => Number(itemAt(chances, 0) < 0.5));
}

/** The chance that the leg is in one of those states, a gap after it was in `from`. */
export function downChanceAfter(sample: PosteriorSample, from: number, gap: number): number {
  const down = downStates(sample);
  const row = (gap * down.length + from) * down.length;
  return sum(down.map((each, state) => each * itemAt(sample.transitions, row + state)));
}

/** The share of its time that the leg spends in those states, in the long run. */
export function downShareOf(sample: PosteriorSample): number {
  return downChanceAfter(sample, 0, GAP_COUNT - 1);
}

export function persistentIn({ faults }: PosteriorSample): number {
  return faults.filter((fault) => fault === PERSISTENT).length;
}

/** Whether persistent faults could be outages instead, because most outages end before a second dispatch sees them. */
export function isPersistenceConfounded({ streaks, times }: Timeline, sample: PosteriorSample): boolean {
  const state = topState(sample, 0, (seen, failing) => (failing > OUTAGE_FAILING ? seen : 0));
  if (state === null || persistentIn(sample) <= FEW_FAULTS) return false;
  const stayMs = 1 / sum(itemAt(sample.parameters.rates, state));
  const inOutages = streaks.filter(({ seen, recovered }) => !recovered && sample.path[itemAt(seen, 0)] === state);
  const alone = inOutages.filter(({ seen }) => isAlone(times, seen, stayMs));
  return alone.length > Math.max(FEW_FAULTS, inOutages.length / 2);
}

function isAlone(times: Float64Array, seen: readonly number[], withinMs: number): boolean {
  const [first, last] = [itemAt(seen, 0), itemAt(seen, seen.length - 1)];
  const beforeMs = itemAt(times, first) - (times[first - 1] ?? -Infinity);
  return Math.min(beforeMs, (times[last + 1] ?? Infinity) - itemAt(times, last)) > withinMs;
}
