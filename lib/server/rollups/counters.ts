import type { Usd } from "@/lib/core/ledger/money";
import { BASES, BILLINGS, OUTCOMES, SETTLEMENTS, STOPS } from "@/lib/core/ledger/words";
import type { AttemptFacts, Facts } from "./facts";
import { pairsOf, type Tally } from "./tally";
import type { AttemptSums, DispatchCount } from "./totals";

// What each counter means. The numbers are stored, and so is each word's place in its list.

const SETTLEMENT = 0;
const BILLING = 8;
const UNRECORDED_WAITS = 16;
const RETRIES_HIDDEN = 17;
// A sum's first counter says how many values it has, which tells an unknown sum from a zero. The amount follows.
const INPUT = 20;
const CACHE_READ = 22;
const CACHE_WRITE = 24;
const OUTPUT = 26;
const WAITING_MICROSECONDS = 28;
// An amount of money takes three: whole dollars, millionths, and millionths of those.
const KNOWN = 30;
const WASTED = 34;
const ESTIMATED = 38;
// Each histogram has this many counters, which reach past a century.
const BINS = 1000;
const ANSWER_BINS = 50;
const OTHER_LATENCY_BINS = ANSWER_BINS + BINS;
const FIRST_TOKEN_BINS = OTHER_LATENCY_BINS + BINS;

/** Each bin of latency is this much wider than the last, so its middle is within 3% of all that it holds, rounding included. */
const RATIO = 1.05;
/** Bin 0 is for a latency under this, which reads as 0. */
const SHORTEST_MS = 0.001;

export const COUNTER_FORMAT = [
  [SETTLEMENT, BILLING, UNRECORDED_WAITS, RETRIES_HIDDEN, INPUT, CACHE_READ, CACHE_WRITE, OUTPUT, WAITING_MICROSECONDS],
  [KNOWN, WASTED, ESTIMATED, ANSWER_BINS, BINS, RATIO, SHORTEST_MS],
  [SETTLEMENTS, BILLINGS, STOPS, BASES, OUTCOMES],
];

export function attemptTally(attempt: AttemptFacts, { attemptCount, retriesHidden }: Facts): Tally {
  const { settlement, knownUsd, delayMs, latencyMs, firstTokenMs } = attempt;
  const tally = [SETTLEMENT + SETTLEMENTS.indexOf(settlement), 1, BILLING + BILLINGS.indexOf(attempt.billing), 1];
  const addSum = (counter: number, amounts: readonly number[]) => {
    tally.push(counter, 1);
    for (const [index, amount] of amounts.entries()) if (amount !== 0) tally.push(counter + 1 + index, amount);
  };

  if (attempt.inputTokens !== null) addSum(INPUT, [attempt.inputTokens]);
  if (attempt.cacheReadTokens !== null) addSum(CACHE_READ, [attempt.cacheReadTokens]);
  if (attempt.cacheWriteTokens !== null) addSum(CACHE_WRITE, [attempt.cacheWriteTokens]);
  if (attempt.outputTokens !== null) addSum(OUTPUT, [attempt.outputTokens]);
  if (knownUsd !== null) addSum(KNOWN, inParts(knownUsd));
  if (knownUsd !== null && settlement !== "ok") addSum(WASTED, inParts(knownUsd));
  if (attempt.estimatedUsd !== null) addSum(ESTIMATED, inParts(attempt.estimatedUsd));
  if (delayMs !== null) addSum(WAITING_MICROSECONDS, [Math.floor(delayMs * 1000 + 0.5)]);
  else if (attempt.ordinal < attemptCount - 1) tally.push(UNRECORDED_WAITS, 1);
  if (retriesHidden) tally.push(RETRIES_HIDDEN, 1);
  if (attempt.ordinal === 0 && attempt.pacedMs)
    addSum(WAITING_MICROSECONDS, [Math.floor(attempt.pacedMs * 1000 + 0.5)]);
  const isAnswer = settlement === "ok";
  if (latencyMs !== null) tally.push((isAnswer ? ANSWER_BINS : OTHER_LATENCY_BINS) + latencyBin(latencyMs), 1);
  if (isAnswer && firstTokenMs !== null) tally.push(FIRST_TOKEN_BINS + latencyBin(firstTokenMs), 1);
  return tally;
}

export function attemptSums(tally: Tally): AttemptSums {
  const pairs = pairsOf(tally);
  const amounts = new Map(pairs.filter(([counter]) => counter < ANSWER_BINS));
  // A counter that is absent has counted nothing. Whether a sum is known is its first counter's business.
  const read = (counter: number) => amounts.get(counter) ?? 0;
  const each = <Word extends string>(words: readonly Word[], first: number) =>
    Object.fromEntries(words.map((word, index) => [word, read(first + index)])) as Record<Word, number>;
  const sum = (counter: number, unit = 1) => (read(counter) === 0 ? null : read(counter + 1) / unit);
  const money = (counter: number) =>
    read(counter) === 0 ? null : joined([1, 2, 3].map((part) => read(counter + part)));
  const bins = (first: number) =>
    pairs
      .filter(([counter]) => counter >= first && counter < first + BINS)
      .map(([counter, count]) => [counter - first, count] as const);
  const answers = bins(ANSWER_BINS);
  return {
    ...each(SETTLEMENTS, SETTLEMENT),
    ...each(BILLINGS, BILLING),
    input: sum(INPUT),
    cache_read: sum(CACHE_READ),
    cache_write: sum(CACHE_WRITE),
    output: sum(OUTPUT),
    known_usd: money(KNOWN),
    wasted_usd: money(WASTED),
    estimated_usd: money(ESTIMATED),
    waiting_ms: sum(WAITING_MICROSECONDS, 1000),
    unrecorded_waits: read(UNRECORDED_WAITS),
    retries_hidden: read(RETRIES_HIDDEN),
    latency_ms: percentiles([...answers, ...bins(OTHER_LATENCY_BINS)]),
    answer_ms: percentiles(answers),
    first_token_ms: percentiles(bins(FIRST_TOKEN_BINS)),
  };
}

function inParts(amount: Usd): number[] {
  const point = amount.indexOf(".");
  if (point === -1) return [Number(amount)];
  const trillionths = Number(amount.slice(point + 1)) * 10 ** (12 - (amount.length - point - 1));
  return [Number(amount.slice(0, point)), Math.floor(trillionths / 1e6), trillionths % 1e6];
}

function joined(parts: readonly number[]): string {
  const trillionths = parts.reduce((sum, part) => sum * 1_000_000n + BigInt(part), 0n);
  return `${trillionths}e-12`;
}

/** A dispatch adds one to the counter for its ending, whose digits are its stop, its basis, its outcome and its rescue. */
export function dispatchTally({ outcome, stop, stopBasis, attemptCount }: Facts): Tally {
  const stopped = stop === null ? 0 : 1 + STOPS.indexOf(stop);
  const basis = stopBasis === null ? 0 : 1 + BASES.indexOf(stopBasis);
  const rescued = outcome === "ok" && attemptCount > 1;
  return [1000 * stopped + 100 * basis + 10 * OUTCOMES.indexOf(outcome) + Number(rescued), 1];
}

export function dispatchCounts(tally: Tally): DispatchCount[] {
  return pairsOf(tally).map(([ending, count]) => ({
    stop: STOPS[Math.floor(ending / 1000) - 1] ?? null,
    stop_basis: BASES[(Math.floor(ending / 100) % 10) - 1] ?? null,
    outcome: OUTCOMES[Math.floor(ending / 10) % 10] as DispatchCount["outcome"],
    rescued: ending % 10 === 1,
    count,
  }));
}

const RANKS = [0.5, 0.95, 0.99];

function latencyBin(ms: number): number {
  return ms < SHORTEST_MS ? 0 : Math.min(BINS - 1, 1 + Math.floor(Math.log(ms / SHORTEST_MS) / Math.log(RATIO)));
}

/** The nearest-rank p50, p95 and p99 of a histogram, or null for an empty one. */
function percentiles(bins: readonly (readonly [bin: number, count: number])[]): number[] | null {
  const sorted = bins.toSorted(([a], [b]) => a - b);
  const total = sorted.reduce((sum, [, count]) => sum + count, 0);
  if (total === 0) return null;
  return RANKS.map((rank) => {
    let toPass = Math.ceil(rank * total);
    const [bin] = sorted.find(([, count]) => {
      toPass -= count;
      return toPass <= 0;
    }) as [number, number];
    return middleOf(bin);
  });
}

/** To three figures, since more would claim what is not known. */
function middleOf(bin: number): number {
  return bin === 0 ? 0 : Number((SHORTEST_MS * RATIO ** (bin - 0.5)).toPrecision(3));
}
