import { itemAt, normalised, sum } from "../numbers";
import { normal, type Random } from "../random";
import type { Observations } from "./observations";
import { DOOMS, INVALID, POISONED, SOUND } from "./parameters";
import type { Passes } from "./passes";

/** With more of other dispatches' attempts than this among its own, those settle the state at each of its own. */
const LONGEST_JOINT_STRETCH = 16;
/** The prior on a doom's share is even over its logarithm, down to a share that is as good as none. */
const RAREST_DOOM = 1e-7;
const SHARE_STEPS = [2, 0.5, 0.1, 0.03];

export interface Smoothing {
  passes: Passes;
  beliefs: Float64Array;
  futures: Float64Array;
}

/**
 * Gives a function for how well each doom explains a suspect's failures, with the leg's states summed out. Repeated
 * failures while neighbours succeed favour a doom; failures among other failures do not.
 */
export function doomEvidence(observations: Observations, dooms: Uint8Array, { passes, beliefs, futures }: Smoothing) {
  const { states } = passes;
  const carried = new Float64Array(2 * states);

  function logChanceOfStretch(first: number, last: number): number {
    let chance = passes.step(first, beliefs, first, carried, 0);
    let row = 0;
    for (let index = first + 1; index <= last; index++, row = 1 - row) {
      chance *= passes.step(index, carried, row, carried, 1 - row);
    }
    let future = 0;
    for (let state = 0; state < states; state++) {
      future += (carried[row * states + state] as number) * (futures[last * states + state] as number);
    }
    return Math.log(chance * future);
  }

  function logChance(seen: readonly number[]): number {
    let [total, first] = [0, itemAt(seen, 0)];
    for (let position = 0; position < seen.length; position++) {
      const [index, next] = [seen[position] as number, seen[position + 1] ?? Infinity];
      if (next - first <= LONGEST_JOINT_STRETCH) continue;
      total += logChanceOfStretch(first, index);
      first = next;
    }
    return total;
  }

  return (suspect: number, shares: readonly number[]): number[] => {
    const { seen } = itemAt(observations.suspects, suspect);
    const before = itemAt(dooms, suspect);
    const logs = DOOMS.map((doom) => {
      dooms[suspect] = doom;
      return shares[doom] === 0 ? -Infinity : logChance(seen);
    });
    dooms[suspect] = before;
    const best = Math.max(...logs);
    return DOOMS.map((doom) => (best > -Infinity ? Math.exp(itemAt(logs, doom) - best) : Number(doom === before)));
  };
}

/** Moves each doom's share by a few Metropolis steps, given every suspect's evidence. */
export function drawDoomShares(
  current: readonly number[],
  evidence: readonly (readonly number[])[],
  cleared: number,
  random: Random,
): readonly number[] {
  function logLikelihood([sound = 0, invalid = 0, poisoned = 0]: readonly number[]): number {
    let total = cleared * Math.log(sound);
    for (const fit of evidence) {
      const doomed = invalid * (fit[INVALID] as number) + poisoned * (fit[POISONED] as number);
      total += Math.log(sound * (fit[SOUND] as number) + doomed);
    }
    return total;
  }

  let [shares, score] = [current, logLikelihood(current)];
  for (const doom of [INVALID, POISONED].filter((each) => itemAt(current, each) > 0)) {
    for (const step of SHARE_STEPS) {
      const moved = shares.with(doom, itemAt(shares, doom) * Math.exp(step * normal(random)));
      const proposal = moved.with(SOUND, 1 - sum(moved.slice(1)));
      if (itemAt(proposal, doom) < RAREST_DOOM || itemAt(proposal, SOUND) <= 0) continue;
      const proposed = logLikelihood(proposal);
      if (Math.log(random()) < proposed - score) [shares, score] = [normalised(proposal), proposed];
    }
  }
  return shares;
}
