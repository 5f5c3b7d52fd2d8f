import { sum } from "d3-array";
import { itemAt, listOf, normalised } from "@/lib/analysis/simulator/numbers";
import { gamma, type Random } from "@/lib/analysis/simulator/random";
import type { Rates } from "./chain";
import type { Age, Streak, TimeScale } from "./observations";

/**
 * The kinds of request fault. `INVALID` is a request that the provider rejects as such. `PERSISTENT` looks like a
 * failure of the leg, but recurs on every attempt of that request. `TRANSIENT` does so only for a while.
 */
export const NO_FAULT = 0;
export const INVALID = 1;
export const PERSISTENT = 2;
export const TRANSIENT = 3;
export const REQUEST_FAULTS = [NO_FAULT, INVALID, PERSISTENT, TRANSIENT] as const;

/** A leg's hidden Markov model. Results are indexed as in `Observations.results`, so 0 is success. */
export interface Parameters {
  rates: Rates;
  /** For each state, the chance of each result for a request with no fault. State 0 starts out as the healthy one. */
  emissions: readonly (readonly number[])[];
  /** The share of requests with each fault. */
  faultShares: readonly number[];
  recovery: Recovery;
  /** For each kind of fault, the probability of each result when no failure of the leg comes first. */
  faultEmissions: readonly (readonly number[])[];
  /** For each of the leg's own failures, the chance that it comes first and hides a fault. */
  masking: readonly number[];
}

/** How often each result was seen, by fault, state and result. */
type ResultCounts = number[][][];

/** The starting guess is the prior. It weighs as much as this many observations, or stays in a state. */
const GUESS_WEIGHT = 1;
/** Draws are kept above this share of their mean, since the sampler could never leave a probability of 0. */
const LEAST_SHARE_OF_MEAN = 0.05;
/** No state is left more often than this in a millisecond. */
export const FASTEST_RATE = 0.1;

/** The chance of each result, for a request with this fault that meets this state. */
export function chancesOf(parameters: Parameters, fault: number, state: number): readonly number[] {
  const emission = itemAt(parameters.emissions, state);
  if (fault === NO_FAULT) return emission;
  const hiding = emission.map((chance, result) => chance * itemAt(parameters.masking, result));
  const read = 1 - sum(hiding);
  return hiding.map((chance, result) => chance + read * itemAt(itemAt(parameters.faultEmissions, fault), result));
}

function drawCount(random: Random, count: number): number {
  return Math.max(gamma(random, count), count * LEAST_SHARE_OF_MEAN);
}

/** Draws rates from their posterior, given the milliseconds that went from each state to each state. */
export function drawRates(guess: Rates, moves: readonly (readonly number[])[], random: Random): Rates {
  return guess.map((row, from) => {
    const seen = itemAt(moves, from);
    const guessMs = GUESS_WEIGHT / sum(row);
    const rateTo = (rate: number, to: number) =>
      drawCount(random, itemAt(seen, to) + rate * guessMs) / (sum(seen) + guessMs);
    return row.map((rate, to) => (rate === 0 ? 0 : Math.min(FASTEST_RATE, rateTo(rate, to))));
  });
}

/** The log density of the prior that `drawRates` uses, over the logarithms of the rates. */
export function logPriorOfRates(guess: Rates, rates: Rates): number {
  const terms = guess.flatMap((row, from) =>
    row.map((guessed, to) => {
      const rate = itemAt(itemAt(rates, from), to);
      return guessed === 0 ? 0 : (GUESS_WEIGHT * (guessed * Math.log(rate) - rate)) / sum(row);
    }),
  );
  return sum(terms);
}

export function drawEmissions(guess: Parameters, counts: ResultCounts, random: Random): Parameters["emissions"] {
  return guess.emissions.map((emission, state) => {
    const seen = itemAt(itemAt(counts, NO_FAULT), state);
    return normalised(
      emission.map((chance, result) => drawCount(random, itemAt(seen, result) + chance * GUESS_WEIGHT)),
    );
  });
}

/** One step of expectation-maximisation for the results that faulty requests get. */
export function refitFaults(
  guess: Parameters,
  current: Parameters,
  counts: ResultCounts,
): Pick<Parameters, "faultEmissions" | "masking"> {
  const { masking } = current;
  const shown = guess.faultEmissions.map((emission) => emission.map((chance) => chance * GUESS_WEIGHT));
  const hid = guess.masking.map((chance) => chance * GUESS_WEIGHT);
  const met = listOf(masking.length, () => GUESS_WEIGHT);

  for (const fault of [INVALID, PERSISTENT, TRANSIENT]) {
    for (const [state, emission] of current.emissions.entries()) {
      const chances = chancesOf(current, fault, state);
      const passedOver = normalised(emission.map((chance, result) => chance * (1 - itemAt(masking, result))));
      let read = 0;
      for (const [result, count] of itemAt(itemAt(counts, fault), state).entries()) {
        if (count === 0) continue;
        const hidden = (count * itemAt(emission, result) * itemAt(masking, result)) / itemAt(chances, result);
        (hid[result] as number) += hidden;
        (met[result] as number) += hidden;
        (itemAt(shown, fault)[result] as number) += Math.max(0, count - hidden);
        read += count - hidden;
      }
      for (const [result, share] of passedOver.entries()) (met[result] as number) += read * share;
    }
  }
  return { faultEmissions: shown.map(normalised), masking: hid.map((count, result) => count / itemAt(met, result)) };
}

/**
 * A transient fault ends at a constant hazard rate, either per attempt (a flaky request) or per millisecond (a broken
 * route that the provider drops in time).
 */
export interface Recovery {
  scale: TimeScale;
  rate: number;
}

/** The probability that a transient fault lasts to an age. */
export function survival({ scale, rate }: Recovery, age: Age): number {
  return Math.exp(-rate * (scale === "ms" ? age.ms : age.attempts));
}

/** Draws the age at which a fault ends, from an exponential distribution truncated to what the record allows. */
export function drawLifetime({ scale, rate }: Recovery, streak: Streak | undefined, draw: number): number {
  const least = streak ? streak.failing[scale] : 0;
  const most = streak?.recovered?.[scale] ?? Infinity;
  return least - Math.log1p(draw * Math.expm1(-rate * (most - least))) / rate;
}

/** The mean step on a time scale from one attempt to the next. */
export function unitsPerAttempt(scale: TimeScale, streaks: readonly Streak[]): number {
  const total = (of: TimeScale) => 1 + sum(streaks, ({ failing, recovered }) => (recovered ?? failing)[of]);
  return total(scale) / total("attempts");
}

/** The age up to which the record has watched at least `count` dispatches go on failing or recover. */
export function observedMs(streaks: readonly Streak[], count: number): number {
  const ages = Float64Array.from(streaks, ({ failing, recovered }) => (recovered ?? failing).ms).sort();
  return ages.length === 0 ? 0 : itemAt(ages, Math.max(0, ages.length - count));
}
