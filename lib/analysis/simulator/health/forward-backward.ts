import { LongProduct } from "@/lib/analysis/simulator/numbers";
import { pick, type Random } from "@/lib/analysis/simulator/random";
import { transitionsOf } from "./chain";
import type { Timeline } from "./observations";
import { chancesOf, NO_FAULT, type Parameters, REQUEST_FAULTS } from "./parameters";

/** Forward and backward passes over one leg's observations, under fixed parameters. These are the fit's hot loops. */
export class ForwardBackward {
  readonly states: number;
  readonly transitions: Float64Array;
  /** The chance of a result, at `(fault * results + result) * states + state`. */
  private readonly chances: Float64Array;

  constructor(
    private readonly observations: Timeline,
    parameters: Parameters,
    /** Each streak's fault. It may change between steps. */
    private readonly faults: Uint8Array,
  ) {
    this.states = parameters.emissions.length;
    this.transitions = transitionsOf(parameters.rates);
    const results = observations.results.length;
    this.chances = new Float64Array(REQUEST_FAULTS.length * results * this.states);
    for (const fault of REQUEST_FAULTS) {
      for (let state = 0; state < this.states; state++) {
        for (const [result, chance] of chancesOf(parameters, fault, state).entries()) {
          this.chances[(fault * results + result) * this.states + state] = chance;
        }
      }
    }
  }

  faultAt(index: number): number {
    const streak = this.observations.streakOf[index] as number;
    return streak < 0 ? NO_FAULT : (this.faults[streak] as number);
  }

  private chancesAt(index: number): number {
    const { results, seen } = this.observations;
    return (this.faultAt(index) * results.length + (seen[index] as number)) * this.states;
  }

  /**
   * One step of the forward filter. Takes the state's distribution in row `from` of `source` through observation
   * `index` into row `to` of `target`, and returns the probability of that observation.
   */
  step(index: number, source: Float64Array, from: number, target: Float64Array, to: number): number {
    const { states, transitions, chances } = this;
    const matrix = (this.observations.gaps[index] as number) * states * states;
    const row = this.chancesAt(index);
    let total = 0;
    for (let next = 0; next < states; next++) {
      let reach = 0;
      for (let state = 0; state < states; state++) {
        reach += (source[from * states + state] as number) * (transitions[matrix + state * states + next] as number);
      }
      const weight = reach * (chances[row + next] as number);
      target[to * states + next] = weight;
      total += weight;
    }
    const scale = total > 0 ? 1 / total : 0;
    for (let next = 0; next < states; next++) (target[to * states + next] as number) *= scale;
    return total;
  }

  /**
   * Fills row i + 1 of `filtered` with the state's distribution at observation i, given those up to it. Returns the log
   * likelihood. `onStreak` runs just before each streak's first observation.
   */
  forward(filtered: Float64Array, onStreak?: (streak: number) => void): number {
    const { streakOf } = this.observations;
    filtered.fill(1 / this.states, 0, this.states);
    const likelihood = new LongProduct();
    for (let index = 0, nextStreak = 0; index < streakOf.length; index++) {
      if (streakOf[index] === nextStreak) onStreak?.(nextStreak++);
      likelihood.times(this.step(index, filtered, index, filtered, index + 1));
    }
    return likelihood.log;
  }

  /**
   * Fills row i of `backwards` with the scaled likelihood of all later observations, given each state at observation i.
   */
  backward(backwards: Float64Array): void {
    const { states, transitions, chances } = this;
    const { gaps } = this.observations;
    const ahead = new Float64Array(states);
    backwards.fill(1, (gaps.length - 1) * states);
    for (let index = gaps.length - 1; index > 0; index--) {
      const matrix = (gaps[index] as number) * states * states;
      const row = this.chancesAt(index);
      let total = 0;
      for (let next = 0; next < states; next++) {
        ahead[next] = (chances[row + next] as number) * (backwards[index * states + next] as number);
        total += ahead[next] as number;
      }
      for (let state = 0; state < states; state++) {
        let weight = 0;
        for (let next = 0; next < states; next++) {
          weight += (transitions[matrix + state * states + next] as number) * (ahead[next] as number);
        }
        backwards[(index - 1) * states + state] = weight / total;
      }
    }
  }

  /** Draws the state at every observation, last to first, from the distributions of a forward pass. */
  drawPath(filtered: Float64Array, random: Random): Uint8Array {
    const { states, transitions } = this;
    const { gaps } = this.observations;
    const path = new Uint8Array(gaps.length);
    const weights = new Float64Array(states);
    let next = pick(filtered.subarray(gaps.length * states), random());
    path[gaps.length - 1] = next;
    for (let index = gaps.length - 1; index > 0; index--) {
      const column = (gaps[index] as number) * states * states + next;
      for (let state = 0; state < states; state++) {
        weights[state] =
          (filtered[index * states + state] as number) * (transitions[column + state * states] as number);
      }
      next = pick(weights, random());
      path[index - 1] = next;
    }
    return path;
  }
}
