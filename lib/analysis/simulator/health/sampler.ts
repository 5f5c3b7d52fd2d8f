import { itemAt, listOf } from "@/lib/analysis/simulator/numbers";
import { normal, type Random } from "@/lib/analysis/simulator/random";
import { expectedMoves, GAP_COUNT, type Rates } from "./chain";
import { drawFaultParameters, type Evidence, faultDrawer } from "./fault-sampling";
import { ForwardBackward } from "./forward-backward";
import type { Timeline } from "./observations";
import {
  drawEmissions,
  drawRates,
  FASTEST_RATE,
  INVALID,
  logPriorOfRates,
  NO_FAULT,
  type Parameters,
  REQUEST_FAULTS,
  refitFaults,
  TRANSIENT,
} from "./parameters";

/**
 * One draw from the posterior: the parameters, the leg's state at each observation, and each streak's request fault.
 */
export interface PosteriorSample {
  parameters: Parameters;
  transitions: Float64Array;
  path: Uint8Array;
  faults: Uint8Array;
  /** An estimate of the log likelihood of the record under these parameters. */
  score: number;
}

/** The sampler's starting point, in which only the requests that were rejected as invalid have a fault. */
export function provenFaults({ streaks, seen, blamesRequest }: Timeline): Uint8Array {
  const isBlamed = (index: number) => blamesRequest[itemAt(seen, index)];
  return Uint8Array.from(streaks, (streak) => (streak.seen.some(isBlamed) ? INVALID : NO_FAULT));
}

/**
 * A Gibbs sampler over request faults, hidden states and parameters. After burn-in it yields samples of the posterior.
 */
export class Sampler {
  private readonly faults: Uint8Array;
  private filtered: Float64Array;
  private backwards: Float64Array;

  constructor(
    private readonly observations: Timeline,
    private readonly guess: Parameters,
    faults: Uint8Array,
    private readonly random: Random,
    private parameters = guess,
  ) {
    this.faults = faults.slice();
    this.filtered = new Float64Array((observations.times.length + 1) * guess.emissions.length);
    this.backwards = new Float64Array(this.filtered.length);
  }

  /** A sampler of the same model over another record of the leg, which starts from this one's parameters. */
  over(observations: Timeline): Sampler {
    return new Sampler(observations, this.guess, provenFaults(observations), this.random, this.parameters);
  }

  next(): PosteriorSample {
    const smoothed = new ForwardBackward(this.observations, this.parameters, this.faults);
    const { logLikelihood, logWeight, evidence } = this.drawFaults(smoothed);
    const hmm = this.tryOtherRates(logLikelihood) ?? smoothed;
    const path = hmm.drawPath(this.filtered, this.random);
    const { parameters } = this;

    const { crossings, counts } = this.count(hmm, path);
    this.parameters = {
      rates: drawRates(this.guess.rates, expectedMoves(hmm.transitions, crossings, hmm.states), this.random),
      emissions: drawEmissions(this.guess, counts, this.random),
      ...drawFaultParameters(parameters, evidence, this.observations.visits - evidence.streaks.length, this.random),
      ...refitFaults(this.guess, parameters, counts),
    };
    const score = logLikelihood + logWeight;
    return { parameters, transitions: hmm.transitions, path, faults: this.faults.slice(), score };
  }

  /** A forward pass that draws each streak's fault on reaching it. */
  private drawFaults(hmm: ForwardBackward) {
    const { observations, parameters, faults, filtered, backwards } = this;
    const shares = parameters.faultShares;
    const evidence: Evidence = { streaks: [], fits: [] };
    if (shares[NO_FAULT] === 1) return { logLikelihood: hmm.forward(filtered), logWeight: 0, evidence };
    hmm.backward(backwards);
    const drawFault = faultDrawer(observations, parameters, { hmm, faults, filtered, backwards }, evidence);
    let logWeight = 0;
    const logLikelihood = hmm.forward(filtered, (index) => {
      const mayHaveFault = shares[TRANSIENT] !== 0 || !observations.streaks[index]?.recovered;
      if (mayHaveFault) logWeight += drawFault(index, this.random());
    });
    logWeight += (observations.visits - evidence.streaks.length) * Math.log(itemAt(shares, NO_FAULT));
    return { logLikelihood, logWeight, evidence };
  }

  /**
   * A Metropolis step on how long one state lasts, or how often it comes. In sparse traffic most changes of state go
   * unseen, and drawing the rates from the changes alone would hardly move them.
   */
  private tryOtherRates(logLikelihood: number): ForwardBackward | null {
    const { parameters, guess, random } = this;
    const rates = proposedRates(parameters.rates, random);
    if (rates.some((row) => row.some((rate) => rate > FASTEST_RATE))) return null;

    const hmm = new ForwardBackward(this.observations, { ...parameters, rates }, this.faults);
    const priorGain = logPriorOfRates(guess.rates, rates) - logPriorOfRates(guess.rates, parameters.rates);
    const gain = hmm.forward(this.backwards) - logLikelihood + priorGain;
    if (!(Math.log(random()) < gain)) return null;
    this.parameters = { ...parameters, rates };
    [this.filtered, this.backwards] = [this.backwards, this.filtered];
    return hmm;
  }

  private count(hmm: ForwardBackward, path: Uint8Array) {
    const { gaps, seen, results } = this.observations;
    const { states } = hmm;
    const crossings = new Float64Array(GAP_COUNT * states * states);
    const cells = new Float64Array(REQUEST_FAULTS.length * states * results.length);
    const cellOf = (fault: number, state: number, result: number) => (fault * states + state) * results.length + result;
    for (let index = 0; index < path.length; index++) {
      const state = path[index] as number;
      (cells[cellOf(hmm.faultAt(index), state, seen[index] as number)] as number)++;
      if (index === 0) continue;
      (crossings[((gaps[index] as number) * states + (path[index - 1] as number)) * states + state] as number)++;
    }
    const counts = REQUEST_FAULTS.map((fault) =>
      listOf(states, (state) => listOf(results.length, (result) => itemAt(cells, cellOf(fault, state, result)))),
    );
    return { crossings, counts };
  }
}

function proposedRates(rates: Rates, random: Random): Rates {
  const state = Math.floor(random() * rates.length);
  const factor = Math.exp(normal(random) * 0.5 * 0.1 ** random());
  const keepsItsShare = random() < 0.7;
  // Every state connects to the healthy one, so a step on that one rescales the whole chain.
  const moves = (from: number, to: number) => from === state || (keepsItsShare && (to === state || state === 0));
  return rates.map((row, from) => row.map((rate, to) => (moves(from, to) ? rate * factor : rate)));
}
