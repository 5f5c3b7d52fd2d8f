import { itemAt, listOf, mean } from "../numbers";
import type { Random } from "../random";
import type { Observations } from "./observations";
import type { Parameters } from "./parameters";
import { Passes } from "./passes";
import { type History, provenDooms, Sampler } from "./sampler";
import {
  DEGRADED,
  DOWN,
  hasLimitsAndFaults,
  steady,
  THROTTLED,
  type Trouble,
  withGrades,
  withStages,
  withState,
} from "./shapes";

/** How many histories are kept for each leg. */
const HISTORIES = 24;
const SWEEPS_BETWEEN_HISTORIES = 2;
const SETTLING_SWEEPS = 12;
const SCORED_SWEEPS = 8;
/** The gain in log likelihood that a richer model must bring: about one for each number that it adds. */
const PRICE_OF_A_STATE = 5;
/** From a tenth of a second to about seven hours. */
const STAYS_MS = listOf(10, (step) => 100 * 4 ** step);
/** A stay that passes through this many states in a row varies in length by a half, or by a third. */
const STAGES = [4, 10];
const MOST_SPLITS = 3;
const ENOUGH_VARIANCE = 50;
/** With this many observations in a stay, its ends are plain from the record. */
const PLAINLY_SEEN = 40;

interface Candidate {
  sampler: Sampler;
  latest: History;
  score: number;
}

/** Fits a leg's model, adding states while the record pays for them, and draws histories from it. */
export function fitHistories(observations: Observations, random: Random): History[] {
  function settled(guess: Parameters, dooms: Uint8Array): Candidate {
    const sampler = new Sampler(observations, guess, dooms, random);
    for (let sweep = 0; sweep < SETTLING_SWEEPS; sweep++) sampler.next();
    return scored(sampler);
  }

  function grown(base: Parameters, dooms: Uint8Array, trouble: Trouble): Candidate {
    const beliefs = new Float64Array((observations.times.length + 1) * (base.mixes.length + 1));
    const guesses = STAYS_MS.map((stayMs) => withState(base, observations, trouble, stayMs));
    const scores = guesses.map((guess) => new Passes(observations, guess, dooms).forward(beliefs));
    return settled(itemAt(guesses, scores.indexOf(Math.max(...scores))), dooms);
  }

  function better(current: Candidate, richer: Candidate, price = PRICE_OF_A_STATE): Candidate {
    if (!(richer.score > current.score + price)) return current;
    // The richer model has had longer to settle, and must not win by that alone.
    const again = scored(current.sampler);
    return richer.score > again.score + price ? richer : again;
  }

  /** Tries finer grades of a trouble that fails only some attempts, while each is better than the last. */
  function graded(coarse: Candidate): Candidate {
    let kept = coarse;
    for (let splits = 0; splits < MOST_SPLITS; splits++) {
      const state = mostMixedState(kept.latest);
      if (state === null) break;
      const finer = settled(withGrades(kept.latest.parameters, state), kept.latest.dooms);
      kept = better(kept, finer);
      if (kept !== finer) break;
    }
    return kept;
  }

  /** Tries ever more regular lengths for the main trouble, while each is better than the last. */
  function regularised(irregular: Candidate): Candidate {
    const { parameters, dooms } = irregular.latest;
    const state = seldomSeenState(irregular.latest);
    if (state === null) return irregular;
    let kept = irregular;
    for (const stages of STAGES) {
      const staged = settled(withStages(parameters, state, stages), dooms);
      kept = better(kept, staged, kept === irregular ? PRICE_OF_A_STATE : 0);
      if (kept !== staged) break;
    }
    return kept;
  }

  // Failures come in outages unless the record shows otherwise, so every model has a state for them.
  let best = grown(steady(observations), provenDooms(observations), DOWN);
  const failures = observations.seen.filter((result) => result !== 0).length;
  if (failures > PRICE_OF_A_STATE) {
    for (const trouble of [...(hasLimitsAndFaults(observations) ? [THROTTLED] : []), DEGRADED, DOWN]) {
      best = better(best, grown(best.latest.parameters, best.latest.dooms, trouble));
    }
    best = regularised(graded(best));
  }

  return listOf(HISTORIES, () => {
    for (let sweep = 1; sweep < SWEEPS_BETWEEN_HISTORIES; sweep++) best.sampler.next();
    return best.sampler.next();
  });
}

function scored(sampler: Sampler): Candidate {
  const histories = listOf(SCORED_SWEEPS, () => sampler.next());
  return { sampler, latest: itemAt(histories, SCORED_SWEEPS - 1), score: mean(histories.map(({ score }) => score)) };
}

/** The troubled state, which is any but the first, with the highest score. Null if none scores above `least`. */
function topState({ parameters, path }: History, least: number, scoreOf: (seen: number, failing: number) => number) {
  const scores = parameters.mixes.map((mix, state) =>
    state === 0 ? least : scoreOf(path.filter((each) => each === state).length, 1 - itemAt(mix, 0)),
  );
  const state = scores.indexOf(Math.max(...scores));
  return state === 0 ? null : state;
}

/** The troubled state whose results vary most, if they vary enough to hide two grades. */
function mostMixedState(history: History): number | null {
  return topState(history, ENOUGH_VARIANCE, (seen, failing) => seen * failing * (1 - failing));
}

/** The state with the most failures, if it is seen so seldom that the spread of its lengths matters. */
function seldomSeenState(history: History): number | null {
  const { path } = history;
  const state = topState(history, 0, (seen, failing) => seen * failing);
  const seen = path.filter((each) => each === state).length;
  const stays = path.filter((each, index) => each === state && path[index - 1] !== state).length;
  return seen < PLAINLY_SEEN * stays ? state : null;
}
