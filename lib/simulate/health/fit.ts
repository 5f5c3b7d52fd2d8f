import { itemAt, listOf, mean } from "../numbers";
import type { Random } from "../random";
import type { Observations } from "./observations";
import { type Parameters, POISONED } from "./parameters";
import { Passes } from "./passes";
import { FEW_DOOMS, isPoisonBlurred, mostMixedState, poisonedIn, seldomSeenState } from "./readings";
import { type History, provenDooms, Sampler } from "./sampler";
import {
  DEGRADED,
  DOWN,
  hasLimitsAndFaults,
  steady,
  THROTTLED,
  type Trouble,
  withGrades,
  withoutPoison,
  withPassing,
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

export interface Fit {
  histories: History[];
  /** Whether a model that the record does not rule out would judge this suspect otherwise. */
  isInDoubt(suspect: number): boolean;
}

interface Candidate {
  sampler: Sampler;
  latest: History;
  score: number;
}

/** Fits a leg's model, adding states while the record pays for them, and draws histories from it. */
export function fit(observations: Observations, random: Random): Fit {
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

  /** Tries faults that follow a request for a while. Beside those, poison must pay its way anew. */
  function withFaultsThatPass(without: Candidate): Candidate {
    if (observations.suspects.filter(({ recovered }) => recovered).length <= FEW_DOOMS) return without;
    const { parameters, dooms } = without.latest;
    const flaky = settled(withPassing(parameters, observations, "attempts"), dooms);
    const kept = better(without, flaky);
    if (kept !== flaky) return kept;
    const timed = settled(withPassing(parameters, observations, "ms"), dooms);
    const both = better(flaky, timed, 0);
    return better(settled(withoutPoison(both.latest.parameters), both.latest.dooms), both);
  }

  // Failures come in outages unless the record shows otherwise, so every model has a state for them.
  const guess = steady(observations);
  const unpoisoned = grown(withoutPoison(guess), provenDooms(observations), DOWN);
  // In very sparse traffic a poisoned request looks just like one that met an outage, so poison must pay its way too.
  const poisoned = guess.doomShares[POISONED] ? grown(guess, provenDooms(observations), DOWN) : unpoisoned;
  let best = poisoned === unpoisoned ? unpoisoned : better(unpoisoned, poisoned);
  const isOpen = best !== poisoned && poisoned.score > best.score - PRICE_OF_A_STATE;

  const failures = observations.seen.filter((result) => result !== 0).length;
  if (failures > PRICE_OF_A_STATE) {
    for (const trouble of [...(hasLimitsAndFaults(observations) ? [THROTTLED] : []), DEGRADED, DOWN]) {
      best = better(best, grown(best.latest.parameters, best.latest.dooms, trouble));
    }
    best = regularised(graded(withFaultsThatPass(best)));
  }

  const histories = listOf(HISTORIES, () => {
    for (let sweep = 1; sweep < SWEEPS_BETWEEN_HISTORIES; sweep++) best.sampler.next();
    return best.sampler.next();
  });
  if (isPoisonBlurred(observations, best.latest)) return { histories, isInDoubt: () => true };
  const rival = isOpen && poisonedIn(poisoned.latest) > FEW_DOOMS ? poisoned.latest.dooms : null;
  return { histories, isInDoubt: (suspect) => rival?.[suspect] === POISONED };
}

function scored(sampler: Sampler): Candidate {
  const histories = listOf(SCORED_SWEEPS, () => sampler.next());
  return { sampler, latest: itemAt(histories, SCORED_SWEEPS - 1), score: mean(histories.map(({ score }) => score)) };
}
