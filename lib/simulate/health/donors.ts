import { clamp, countUpTo, itemAt, median } from "../numbers";
import { drawAt } from "../random";
import { type Answer, type RecordedAttempt, SUCCESS } from "../record/types";
import type { Observations } from "./observations";

/** A donor is one of this many attempts around the instant, so that a slow spell stays slow. */
const NEIGHBOURS = 16;
const TRIES_FOR_SAME_STATE = 4;
const LEAST_FOR_A_PACE = 30;

/** How long a usual reply takes: a time to its first token, and a time for each. */
interface Pace {
  firstMs: number;
  msPerToken: number;
}

interface Pool {
  indices: number[];
  times: Float64Array;
}

/** Recorded attempts that lend their latency, requested wait and cost to modelled ones with the same result. */
export class Donors {
  private readonly pools: Pool[];
  private readonly pace: Pace | null;

  constructor(private readonly observations: Observations) {
    const { attempts, results, seen, times } = observations;
    const all = results.map((): number[] => []);
    for (const [index, result] of seen.entries()) itemAt(all, result).push(index);
    this.pools = all.map((every) => {
      const timed = every.filter((index) => itemAt(attempts, index).latencyMs !== null);
      const indices = timed.length > 0 ? timed : every;
      return { indices, times: Float64Array.from(indices, (index) => itemAt(times, index)) };
    });
    this.pace = paceOf(attempts);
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
    const { pace } = this;
    if (!pace || donor.latencyMs === null || outputTokens === null || donor.outputTokens === null)
      return donor.latencyMs;
    const usualMs = (tokens: number) => pace.firstMs + pace.msPerToken * tokens;
    return Math.round((donor.latencyMs * usualMs(outputTokens)) / usualMs(donor.outputTokens));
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

/** A line through the medians of the shorter half of the replies and of their longest tenth, which no stall can tilt. */
function paceOf(attempts: readonly RecordedAttempt[]): Pace | null {
  const replies = attempts
    .flatMap(({ result, outputTokens: tokens, latencyMs: ms }) =>
      result === SUCCESS && tokens !== null && ms ? [{ tokens, ms }] : [],
    )
    .sort((a, b) => a.tokens - b.tokens);
  if (replies.length < LEAST_FOR_A_PACE) return null;
  const middleOf = (some: typeof replies) => ({
    tokens: median(some.map(({ tokens }) => tokens)) as number,
    ms: median(some.map(({ ms }) => ms)) as number,
  });
  const [short, long] = [middleOf(replies.slice(0, replies.length / 2)), middleOf(replies.slice(replies.length * 0.9))];
  if (long.tokens <= short.tokens || long.ms <= short.ms) return null;
  const msPerToken = (long.ms - short.ms) / (long.tokens - short.tokens);
  return { firstMs: Math.max(short.ms / 10, short.ms - msPerToken * short.tokens), msPerToken };
}
