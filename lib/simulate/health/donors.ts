import { clamp, countUpTo, itemAt, mean, sum } from "../numbers";
import { drawAt } from "../random";
import { type Answer, type RecordedAttempt, SUCCESS } from "../record/types";
import type { Observations } from "./observations";

/** A donor is one of this many attempts around the instant, so that a slow spell stays slow. */
const NEIGHBOURS = 16;
const TRIES_FOR_SAME_STATE = 4;
const LEAST_FOR_A_SLOPE = 30;

interface Pool {
  indices: number[];
  times: Float64Array;
}

/** Recorded attempts that lend their latency, requested wait and cost to modelled ones with the same result. */
export class Donors {
  private readonly pools: Pool[];
  /** Latency grows as output tokens to this power. */
  private readonly slope: number;

  constructor(private readonly observations: Observations) {
    const { attempts, results, seen, times } = observations;
    const all = results.map((): number[] => []);
    for (const [index, result] of seen.entries()) itemAt(all, result).push(index);
    this.pools = all.map((every) => {
      const timed = every.filter((index) => itemAt(attempts, index).latencyMs !== null);
      const indices = timed.length > 0 ? timed : every;
      return { indices, times: Float64Array.from(indices, (index) => itemAt(times, index)) };
    });
    this.slope = latencySlope(attempts);
  }

  /** An attempt with this result near this instant, if possible from the same state of `path`. */
  near(result: number, atMs: number, state: number, path: Uint8Array, key: number): RecordedAttempt | null {
    const { indices, times } = itemAt(this.pools, result);
    if (indices.length === 0) return null;
    const count = Math.min(NEIGHBOURS, indices.length);
    const first = clamp(countUpTo(times, atMs) - NEIGHBOURS / 2, 0, indices.length - count);
    let index = 0;
    for (let tries = 0; tries < TRIES_FOR_SAME_STATE; tries++) {
      index = indices[first + Math.floor(drawAt(key, tries) * count)] as number;
      if (path[index] === state) break;
    }
    return this.observations.attempts[index] as RecordedAttempt;
  }

  /** A successful donor's latency, for a reply of another length. */
  latencyFor(donor: RecordedAttempt, outputTokens: number | null): number | null {
    if (donor.latencyMs === null || outputTokens === null || donor.outputTokens === null) return donor.latencyMs;
    return Math.round(donor.latencyMs * ((outputTokens + 1) / (donor.outputTokens + 1)) ** this.slope);
  }

  /** A result that the leg has never shown. It takes as long as some attempt there did. */
  unseen(result: number, key: number): Answer {
    const { attempts, results } = this.observations;
    const { latencyMs } = itemAt(attempts, Math.floor(drawAt(key, 0) * attempts.length));
    const released = result !== 0;
    return {
      result: itemAt(results, result),
      latencyMs,
      retryAfterMs: null,
      cost: released ? 0 : null,
      costIsWhole: released,
    };
  }
}

/** The least-squares slope of log latency on log output, kept between "no effect" and "in proportion". */
function latencySlope(attempts: readonly RecordedAttempt[]): number {
  const [xs, ys]: [number[], number[]] = [[], []];
  for (const { result, outputTokens, latencyMs } of attempts) {
    if (result !== SUCCESS || outputTokens === null || !latencyMs) continue;
    xs.push(Math.log(outputTokens + 1));
    ys.push(Math.log(latencyMs));
  }
  if (xs.length < LEAST_FOR_A_SLOPE) return 0;
  const [meanX, meanY] = [mean(xs), mean(ys)];
  const spread = sum(xs.map((x) => (x - meanX) ** 2));
  const together = sum(xs.map((x, index) => (x - meanX) * (itemAt(ys, index) - meanY)));
  return spread > 1e-6 ? clamp(together / spread, 0, 1) : 0;
}
