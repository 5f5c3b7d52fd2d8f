import { sum } from "d3-array";
import { itemAt, listOf, mean } from "@/lib/analysis/simulator/numbers";
import { pick, type Random } from "@/lib/analysis/simulator/random";
import { FEW_FAULTS, isPersistenceConfounded, mostMixedState, persistentIn, seldomSeenState } from "./diagnostics";
import { ForwardBackward } from "./forward-backward";
import {
  DEGRADED,
  DOWN,
  hasLimitsAndFaults,
  type StateGuess,
  singleState,
  THROTTLED,
  withGrades,
  withoutPersistent,
  withStages,
  withState,
  withTransient,
} from "./initial-models";
import type { Observations, TimeScale } from "./observations";
import { type Parameters, PERSISTENT } from "./parameters";
import { type PosteriorSample, provenFaults, Sampler } from "./sampler";
import { chanceOfTimed } from "./time-scale";

/** How many posterior samples are kept for each leg. A long record gets fewer runs, and so needs fewer. */
const SAMPLES = { usual: 24, ofLongRecord: 12 };
const THINNING = 2;
const BURN_IN_SWEEPS = 12;
const SCORED_SWEEPS = 8;
/** The burn-in on a whole record, from the parameters of its excerpt. */
const SETTLING_SWEEPS = 6;
/** The gain in log likelihood that a larger model must bring: about one for each added parameter, as in AIC. */
const STATE_PENALTY = 5;
/** The mean durations to try for a new state, from a tenth of a second to about seven hours. */
const STAYS_MS = listOf(10, (step) => 100 * 4 ** step);
/**
 * An outage made of this many stages in a row (an Erlang distribution) has a coefficient of variation of 0.7, 0.5 or
 * 0.3.
 */
const ERLANG_STAGES = [
  { stages: 2, price: STATE_PENALTY / 2 },
  { stages: 4, price: STATE_PENALTY },
  { stages: 10, price: STATE_PENALTY },
];
const MOST_SPLITS = 3;
/** A model with a lower posterior probability than this is dropped, since it lies outside a 90% interval. */
const UNLIKELY = 0.05;

export interface Fit {
  /** Each plausible model has its share of these, the likeliest first. */
  samples: PosteriorSample[];
  /** Whether another plausible model would call this streak a persistent fault. */
  isInDoubt(streak: number): boolean;
}

interface Candidate {
  sampler: Sampler;
  latest: PosteriorSample;
  score: number;
}

/** A plausible model, with its posterior probability. */
interface WeightedModel {
  candidate: Candidate;
  chance: number;
}

/** Chooses a leg's model, and draws posterior samples from it. */
export function fit(whole: Observations, random: Random): Fit {
  const { models, rival } = chooseModels(whole, random);
  // Whatever an excerpt chose, the parameters and the states are drawn from the whole record.
  const settled = (sampler: Sampler) => (whole.excerpt ? advanced(sampler.over(whole), SETTLING_SWEEPS) : sampler);
  const samplers = models.map(({ candidate }) => settled(candidate.sampler));
  const chances = models.map(({ chance }) => chance);
  const count = whole.excerpt ? SAMPLES.ofLongRecord : SAMPLES.usual;
  const samples = listOf(count, (index) =>
    advanced(itemAt(samplers, pick(chances, (index + 0.5) / count)), THINNING - 1).next(),
  );
  if (isPersistenceConfounded(whole, itemAt(samples, 0))) return { samples, isInDoubt: () => true };
  const rivalFaults = rival && settled(rival).next().faults;
  return { samples, isInDoubt: (streak) => rivalFaults?.[streak] === PERSISTENT };
}

/**
 * Adds states while they raise the penalised likelihood. `rival` is a model with persistent faults that was dropped by
 * only a little.
 */
function chooseModels(whole: Observations, random: Random): { models: WeightedModel[]; rival: Sampler | null } {
  const observations = whole.excerpt ?? whole;

  function burnedIn(guess: Parameters, faults: Uint8Array): Candidate {
    return scored(advanced(new Sampler(observations, guess, faults, random), BURN_IN_SWEEPS));
  }

  function withAddedState(base: Parameters, faults: Uint8Array, stateGuess: StateGuess): Candidate {
    const filtered = new Float64Array((observations.times.length + 1) * (base.emissions.length + 1));
    const guesses = STAYS_MS.map((stayMs) => withState(base, whole, stateGuess, stayMs));
    const scores = guesses.map((guess) => new ForwardBackward(observations, guess, faults).forward(filtered));
    return burnedIn(itemAt(guesses, scores.indexOf(Math.max(...scores))), faults);
  }

  function better(current: Candidate, richer: Candidate, price = STATE_PENALTY): Candidate {
    if (!(richer.score > current.score + price)) return current;
    // The larger model has had a longer burn-in, so score the current one again before comparing.
    const again = scored(current.sampler);
    return richer.score > again.score + price ? richer : again;
  }

  /** Splits a partly failing state into a milder and a worse one, for as long as that improves the fit. */
  function withSeverities(coarse: Candidate): Candidate {
    let kept = coarse;
    for (let splits = 0; splits < MOST_SPLITS; splits++) {
      const state = mostMixedState(kept.latest);
      if (state === null) break;
      const finer = burnedIn(withGrades(kept.latest.parameters, state), kept.latest.faults);
      kept = better(kept, finer);
      if (kept !== finer) break;
    }
    return kept;
  }

  /** Gives the main outage state ever less variable durations, for as long as that improves the fit. */
  function withErlangStays(irregular: Candidate): WeightedModel[] {
    const { parameters, faults } = irregular.latest;
    const state = seldomSeenState(observations, irregular.latest);
    if (state === null) return only(irregular);
    const tried = [{ candidate: irregular, price: 0 }];
    for (const { stages, price } of ERLANG_STAGES) {
      const candidate = burnedIn(withStages(parameters, state, stages), faults);
      if (!(candidate.score > itemAt(tried, tried.length - 1).candidate.score)) break;
      tried.push({ candidate, price });
    }
    if (tried.length === 1) return only(irregular);
    // The others have had a longer burn-in, so score the first one again before comparing.
    tried[0] = { candidate: scored(irregular.sampler), price: 0 };
    const top = Math.max(...tried.map(({ candidate }) => candidate.score));
    return plausible(
      tried.map(({ candidate, price }) => ({ candidate, chance: Math.exp(candidate.score - price - top) })),
    );
  }

  /** Tries adding transient request faults, on each plausible time scale. */
  function withTransientFaults(without: Candidate): WeightedModel[] {
    if (observations.streaks.filter(({ recovered }) => recovered).length <= FEW_FAULTS) return only(without);
    const { parameters, faults } = without.latest;
    const by = (scale: TimeScale) => burnedIn(withTransient(parameters, whole, scale), faults);
    const byAttempts = by("attempts");
    const chance = chanceOfTimed(observations, byAttempts.latest);
    // Faults that clearly end with time may not improve the fit when counted in attempts.
    const first = chance > 1 - UNLIKELY ? by("ms") : byAttempts;
    const kept = better(without, first);
    if (kept !== first) return only(kept);
    if (first !== byAttempts || chance < UNLIKELY) return only(retestPersistent(first));
    return plausible([
      { candidate: retestPersistent(byAttempts), chance: 1 - chance },
      { candidate: retestPersistent(by("ms")), chance },
    ]);
  }

  /** Once transient faults are in the model, persistent ones are kept only if they still improve the fit. */
  function retestPersistent(candidate: Candidate): Candidate {
    return better(burnedIn(withoutPersistent(candidate.latest.parameters), candidate.latest.faults), candidate);
  }

  // Every model has a down state, since failures are assumed to come in outages unless the record shows otherwise.
  const guess = singleState(whole);
  const noPersistent = withAddedState(withoutPersistent(guess), provenFaults(observations), DOWN);
  // In very sparse traffic a persistent fault looks like an outage, so it is kept only if it improves the fit.
  const withPersistent = guess.faultShares[PERSISTENT]
    ? withAddedState(guess, provenFaults(observations), DOWN)
    : noPersistent;
  let best = withPersistent === noPersistent ? noPersistent : better(noPersistent, withPersistent);
  const isOpen = best !== withPersistent && withPersistent.score > best.score - STATE_PENALTY;

  let models = only(best);
  const failures = observations.seen.filter((result) => result !== 0).length;
  if (failures > STATE_PENALTY) {
    for (const stateGuess of [...(hasLimitsAndFaults(whole) ? [THROTTLED] : []), DEGRADED, DOWN]) {
      best = better(best, withAddedState(best.latest.parameters, best.latest.faults, stateGuess));
    }
    models = withTransientFaults(best).flatMap(({ candidate, chance }) =>
      withErlangStays(withSeverities(candidate)).map((each) => ({ ...each, chance: chance * each.chance })),
    );
  }
  const hasRival = isOpen && persistentIn(withPersistent.latest) > FEW_FAULTS;
  return { models, rival: hasRival ? withPersistent.sampler : null };
}

function only(candidate: Candidate): WeightedModel[] {
  return [{ candidate, chance: 1 }];
}

/** Drops the unlikely models, and returns the rest, likeliest first, with probabilities that add up to 1. */
function plausible(rivals: readonly WeightedModel[]): WeightedModel[] {
  const totalOf = (models: readonly WeightedModel[]) => sum(models.map(({ chance }) => chance));
  const kept = rivals.filter(({ chance }) => !(chance < UNLIKELY * totalOf(rivals)));
  return kept.map((each) => ({ ...each, chance: each.chance / totalOf(kept) })).sort((a, b) => b.chance - a.chance);
}

function advanced(sampler: Sampler, sweeps: number): Sampler {
  for (let sweep = 0; sweep < sweeps; sweep++) sampler.next();
  return sampler;
}

function scored(sampler: Sampler): Candidate {
  const samples = listOf(SCORED_SWEEPS, () => sampler.next());
  return { sampler, latest: itemAt(samples, SCORED_SWEEPS - 1), score: mean(samples.map(({ score }) => score)) };
}
