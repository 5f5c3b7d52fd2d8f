import { sum } from "d3-array";
import { itemAt, LongProduct, normalised } from "@/lib/analysis/simulator/numbers";
import { normal, pick, type Random } from "@/lib/analysis/simulator/random";
import type { ForwardBackward } from "./forward-backward";
import type { Streak, Timeline } from "./observations";
import {
  INVALID,
  NO_FAULT,
  type Parameters,
  PERSISTENT,
  REQUEST_FAULTS,
  type Recovery,
  survival,
  TRANSIENT,
  unitsPerAttempt,
} from "./parameters";

/**
 * A streak's failures are evaluated jointly within stretches of this many observations. Stretches are treated as
 * independent.
 */
const LONGEST_JOINT_STRETCH = 16;
/** The prior on a fault's share of requests is log-uniform, down to this share. */
const RAREST_FAULT = 1e-7;
const STEPS = [2, 0.5, 0.1, 0.03];
/**
 * The prior on the recovery rate is log-uniform over this range. A slower fault is in effect persistent, and a faster
 * one an independent failure.
 */
const RECOVERY_PER_ATTEMPT = { least: 0.01, most: 2 };

interface Smoothing {
  hmm: ForwardBackward;
  faults: Uint8Array;
  filtered: Float64Array;
  backwards: Float64Array;
}

/** The streaks that may have a fault, and the relative likelihood of each one's failures under each kind. */
export interface Evidence {
  streaks: Streak[];
  /** At `position * FAULT_KINDS + fault`, where `position` is that in `streaks`. */
  fits: number[];
}

const FAULT_KINDS = REQUEST_FAULTS.length;

type FaultParameters = Pick<Parameters, "faultShares" | "recovery">;

/**
 * Returns a function that draws a streak's fault, with the leg's states summed out, and adds the streak to `evidence`.
 * Repeated failures while other dispatches succeed favour a request fault; failures among other failures do not. The
 * function returns the log of the ratio of the drawn fault's prior to its posterior.
 */
export function faultDrawer(
  observations: Timeline,
  { faultShares: shares, recovery }: FaultParameters,
  { hmm, faults, filtered, backwards }: Smoothing,
  evidence: Evidence,
) {
  const { states } = hmm;
  const carried = new Float64Array(2 * states);
  const prior = new Float64Array(FAULT_KINDS);
  const fits = new Float64Array(FAULT_KINDS);
  const weights = new Float64Array(FAULT_KINDS);

  /** The prior probability of each kind of fault together with this streak's length. */
  function setPrior(streak: Streak): void {
    const [transient, lost] = [shares[TRANSIENT] as number, Number(!streak.recovered)];
    const lasted = survival(recovery, streak.failing);
    // A transient fault that ended before the streak's last failure leaves the leg to explain that.
    prior[NO_FAULT] = (shares[NO_FAULT] as number) + transient * (1 - lasted);
    prior[INVALID] = (shares[INVALID] as number) * lost;
    prior[PERSISTENT] = (shares[PERSISTENT] as number) * lost;
    prior[TRANSIENT] = transient * (lasted - outlasting(recovery, streak));
  }

  function chanceOfStretch(first: number, last: number): number {
    let chance = hmm.step(first, filtered, first, carried, 0);
    let row = 0;
    for (let index = first + 1; index <= last; index++, row = 1 - row) {
      chance *= hmm.step(index, carried, row, carried, 1 - row);
    }
    let future = 0;
    for (let state = 0; state < states; state++) {
      future += (carried[row * states + state] as number) * (backwards[last * states + state] as number);
    }
    return chance * future;
  }

  /** The fits are scaled after each stretch, so that those of a long streak do not underflow. */
  function weighStretch(streak: number, first: number, last: number): void {
    let best = 0;
    for (let fault = 0; fault < FAULT_KINDS; fault++) {
      faults[streak] = fault;
      fits[fault] = prior[fault] === 0 ? 0 : (fits[fault] as number) * chanceOfStretch(first, last);
      best = Math.max(best, fits[fault] as number);
    }
    if (best > 0) for (let fault = 0; fault < FAULT_KINDS; fault++) (fits[fault] as number) /= best;
  }

  return (index: number, draw: number): number => {
    const streak = observations.streaks[index] as Streak;
    const before = faults[index] as number;
    setPrior(streak);
    fits.fill(1);
    let first = streak.seen[0] as number;
    for (let position = 0; position < streak.seen.length; position++) {
      const next = streak.seen[position + 1];
      if (next !== undefined && next - first <= LONGEST_JOINT_STRETCH) continue;
      weighStretch(index, first, streak.seen[position] as number);
      first = next ?? first;
    }
    if (!fits.includes(1)) fits.fill(0).fill(1, before, before + 1);

    let total = 0;
    for (let fault = 0; fault < FAULT_KINDS; fault++) {
      weights[fault] = (fits[fault] as number) * (prior[fault] as number);
      total += weights[fault] as number;
      evidence.fits.push(fits[fault] as number);
    }
    evidence.streaks.push(streak);
    faults[index] = pick(weights, draw);
    return Math.log(total / (fits[faults[index]] as number));
  };
}

/** The probability that a transient fault would have lasted past a streak's recovery. */
function outlasting(recovery: Recovery, { recovered }: Streak): number {
  return recovered ? survival(recovery, recovered) : 0;
}

/**
 * Updates each fault's share and the recovery rate by Metropolis steps. `cleared` counts the dispatches known to have
 * no fault.
 */
export function drawFaultParameters(
  current: FaultParameters,
  { streaks, fits }: Evidence,
  cleared: number,
  random: Random,
): FaultParameters {
  /** Each streak's fit if its request began with a transient fault. */
  function fitsUnder(recovery: Recovery): Float64Array {
    const transientFits = new Float64Array(streaks.length);
    for (let index = 0; index < streaks.length && current.faultShares[TRANSIENT] !== 0; index++) {
      const streak = streaks[index] as Streak;
      const lasted = survival(recovery, streak.failing);
      transientFits[index] =
        (1 - lasted) * (fits[index * FAULT_KINDS + NO_FAULT] as number) +
        (lasted - outlasting(recovery, streak)) * (fits[index * FAULT_KINDS + TRANSIENT] as number);
    }
    return transientFits;
  }
  let { faultShares, recovery } = current;
  let kept = fitsUnder(recovery);
  let score = logLikelihood(faultShares, kept);

  function logLikelihood(shares: readonly number[], transientFits: Float64Array): number {
    const [faultless = 0, invalid = 0, persistent = 0, transient = 0] = shares;
    const likelihood = new LongProduct();
    for (let index = 0; index < transientFits.length; index++) {
      likelihood.times(
        faultless * (fits[index * FAULT_KINDS + NO_FAULT] as number) +
          invalid * (fits[index * FAULT_KINDS + INVALID] as number) +
          persistent * (fits[index * FAULT_KINDS + PERSISTENT] as number) +
          transient * (transientFits[index] as number),
      );
    }
    return cleared * Math.log(faultless) + likelihood.log;
  }

  function propose(proposal: readonly number[], proposed = recovery): void {
    const shares = proposal.with(NO_FAULT, 1 - sum(proposal.slice(1)));
    if (shares.some((share, fault) => share < RAREST_FAULT && itemAt(faultShares, fault) > 0)) return;
    const itsFits = proposed === recovery ? kept : fitsUnder(proposed);
    const itsScore = logLikelihood(shares, itsFits);
    if (!(Math.log(random()) < itsScore - score)) return;
    [faultShares, recovery, kept, score] = [normalised(shares), proposed, itsFits, itsScore];
  }

  const nudge = (step: number) => Math.exp(step * normal(random));
  for (const fault of [INVALID, PERSISTENT, TRANSIENT].filter((each) => itemAt(faultShares, each) > 0)) {
    for (const step of STEPS) propose(faultShares.with(fault, itemAt(faultShares, fault) * nudge(step)));
  }
  if (faultShares[TRANSIENT] === 0) return { faultShares, recovery };

  const perAttempt = unitsPerAttempt(recovery.scale, streaks);
  for (const step of STEPS) {
    const rate = recovery.rate * nudge(step);
    const { least, most } = RECOVERY_PER_ATTEMPT;
    if (rate * perAttempt >= least && rate * perAttempt <= most) propose(faultShares, { ...recovery, rate });
  }
  return { faultShares, recovery };
}
