import Big from "big.js";
import { bisectLeft, bisectRight, sum } from "d3-array";
import { NOTES, type Note, UNSUPPORTED } from "@/lib/analysis/simulator/notes";
import { clamp, countOne, listOf, mean } from "@/lib/analysis/simulator/numbers";
import type { Ending } from "@/lib/analysis/simulator/replay/ending";
import type { DurationBin, DurationFigures, Figures } from "@/lib/contract/schemas/simulate";
import { type Usd, usd } from "@/lib/core/ledger/money";
import { OUTCOMES, type Outcome, STOPS, type Stop } from "@/lib/core/ledger/words";

/** Sums over the endings of some dispatches. */
export class Tally {
  readonly outcomes = recordOf(OUTCOMES, () => 0);
  readonly stops = new Map<Stop, number>();
  readonly notes = new Map<Note, number>();
  /** Sums over only the dispatches with an unsupported attempt. */
  readonly ofUnsupported = { failed: 0, attempts: 0, durationMs: 0 };
  /** Sums of each dispatch's figure squared, for the error of a sample. */
  readonly squares = { attempts: 0, durationMs: 0, waitingMs: 0, usd: 0 };
  attempts = 0;
  modelled = 0;
  unsupported = 0;
  unknownDurations = 0;
  waitingMs = 0;
  knownWaits = 0;
  unrecordedWaits = 0;
  knownCosts = 0;
  unknownCosts = 0;
  estimatedCosts = 0;
  picodollars = 0n;
  estimatedPicodollars = 0;
  private readonly durations: number[] = [];
  private sorted: Float64Array | null = null;

  /** With `lowerBounds`, a dispatch of unknown duration counts at the sum of its known latencies and waits. */
  constructor(private readonly lowerBounds = false) {}

  add(ending: Ending): void {
    this.outcomes[ending.outcome]++;
    if (ending.stop !== null) countOne(this.stops, ending.stop);
    for (let bit = 0; ending.notes >> bit > 0; bit++) {
      if ((ending.notes >> bit) & 1) countOne(this.notes, NOTES[bit] as Note);
    }
    this.attempts += ending.attempts;
    this.modelled += ending.modelled;
    this.unsupported += ending.unsupported;

    const durationMs = ending.durationMs ?? (this.lowerBounds ? ending.knownMs : null);
    if (durationMs !== null) this.durations.push(durationMs);
    if (ending.durationMs === null) this.unknownDurations++;
    this.sorted = null;

    // What is unknown adds nothing to a known total, and so nothing to its variance.
    this.squares.attempts += ending.attempts ** 2;
    this.squares.durationMs += (durationMs ?? 0) ** 2;
    this.squares.waitingMs += (ending.waitingMs ?? 0) ** 2;
    this.squares.usd += ((ending.cost ?? 0) / 1e12) ** 2;

    if (ending.notes & UNSUPPORTED) {
      if (ending.outcome === "failed") this.ofUnsupported.failed++;
      this.ofUnsupported.attempts += ending.attempts;
      if (durationMs !== null) this.ofUnsupported.durationMs += durationMs;
    }

    this.unrecordedWaits += ending.unrecordedWaits;
    if (ending.waitingMs !== null) {
      this.waitingMs += ending.waitingMs;
      this.knownWaits++;
    }
    this.unknownCosts += ending.unknownCosts;
    if (ending.cost !== null) {
      this.knownCosts++;
      this.picodollars += BigInt(Math.round(ending.cost));
    }
    if (ending.estimatedCost === null) return;
    this.estimatedCosts++;
    this.estimatedPicodollars += ending.estimatedCost;
  }

  get sortedDurations(): Float64Array {
    this.sorted ??= Float64Array.from(this.durations).sort();
    return this.sorted;
  }
}

/** One run of a whole window: the dispatches that are the same in every run, and the others. */
export type Run = readonly [certain: Tally, uncertain: Tally];

/** Means and scaled figures are estimates, and are not given to more places than these. */
const PLACES = { count: 2, usd: 6 };

export function rounded(value: number): number {
  return Number(value.toFixed(PLACES.count));
}

export function total(run: Run, of: (tally: Tally) => number): number {
  return of(run[0]) + of(run[1]);
}

/** The figures of one run, scaled up to a window `scale` times as large. */
export function figuresOf(run: Run, scale: number): Figures {
  const count = (of: (tally: Tally) => number) => total(run, of) * scale;
  const outcomes = recordOf(OUTCOMES, (outcome) => count((tally) => tally.outcomes[outcome]));
  const stops = recordOf(STOPS, (stop) => count((tally) => tally.stops.get(stop) ?? 0));
  const unrecordedWaits = count((tally) => tally.unrecordedWaits);
  const unknownCosts = count((tally) => tally.unknownCosts);
  const spend = new Big(String(run[0].picodollars + run[1].picodollars)).times("1e-12").times(scale);
  return {
    failed: outcomes.failed,
    outcomes,
    attempts: count((tally) => tally.attempts),
    duration_ms: durationsOf(run),
    unknown_durations: count((tally) => tally.unknownDurations),
    waiting_ms:
      unrecordedWaits > 0 && count((tally) => tally.knownWaits) === 0 ? null : count((tally) => tally.waitingMs),
    unrecorded_waits: unrecordedWaits,
    spend_usd: unknownCosts > 0 && count((tally) => tally.knownCosts) === 0 ? null : usd(spend),
    estimated_usd:
      unknownCosts > 0 && count((tally) => tally.estimatedCosts) === 0
        ? null
        : estimatedUsd(count((tally) => tally.estimatedPicodollars) / 1e12),
    unknown_costs: unknownCosts,
    stops,
  };
}

/** The mean of each figure, over the runs in which it is known. */
export function meanFigures(runs: readonly Figures[], exact: boolean): Figures {
  const average = (of: (figures: Figures) => number) => rounded(mean(runs.map(of)));
  const averageKnown = (of: (figures: Figures) => number | null) => {
    const known = runs.map(of).filter((value) => value !== null);
    return known.length === 0 ? null : rounded(mean(known));
  };
  const outcomes: Record<Outcome, number> = recordOf(OUTCOMES, (outcome) => average((run) => run.outcomes[outcome]));
  const stops = recordOf(STOPS, (stop) => average((run) => run.stops[stop] ?? 0));
  return {
    failed: outcomes.failed,
    outcomes,
    attempts: average((run) => run.attempts),
    duration_ms: recordOf(["mean", "p50", "p95", "p99"], (key) => averageKnown((run) => run.duration_ms[key])),
    unknown_durations: average((run) => run.unknown_durations),
    waiting_ms: averageKnown((run) => run.waiting_ms),
    unrecorded_waits: average((run) => run.unrecorded_waits),
    spend_usd: meanUsd(runs, "spend_usd", exact),
    estimated_usd: meanUsd(runs, "estimated_usd", false),
    unknown_costs: average((run) => run.unknown_costs),
    stops: Object.fromEntries(Object.entries(stops).filter(([, count]) => count > 0)),
  };
}

function meanUsd(runs: readonly Figures[], key: "spend_usd" | "estimated_usd", exact: boolean): Usd | null {
  const amounts = runs.map((run) => run[key]).filter((amount) => amount !== null);
  if (amounts.length === 0) return null;
  const average = amounts.reduce((all, amount) => all.plus(amount), new Big(0)).div(amounts.length);
  return exact && new Set(amounts).size === 1 ? usd(average) : estimatedUsd(average);
}

export function estimatedUsd(amount: Big | number): Usd {
  return usd(new Big(amount).round(PLACES.usd));
}

function recordOf<Key extends string, Value>(keys: readonly Key[], make: (key: Key) => Value): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, Value>;
}

/** The duration that this percentage of a run's dispatches do not exceed. */
export function durationAt([{ sortedDurations: a }, { sortedDurations: b }]: Run, percent: number): number {
  const rank = clamp(Math.ceil((percent * (a.length + b.length)) / 100), 1, a.length + b.length);
  return Math.min(firstOfRank(a, b, rank), firstOfRank(b, a, rank));
}

function durationsOf(run: Run): DurationFigures {
  const count = total(run, ({ sortedDurations }) => sortedDurations.length);
  if (count === 0) return { mean: null, p50: null, p95: null, p99: null };
  const mean = total(run, ({ sortedDurations }) => sum(sortedDurations)) / count;
  return { mean, p50: durationAt(run, 50), p95: durationAt(run, 95), p99: durationAt(run, 99) };
}

/** The least of `own` that has at least `rank` values of both lists at or below it. */
function firstOfRank(own: Float64Array, other: Float64Array, rank: number): number {
  let [low, high] = [0, own.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (middle + 1 + bisectRight(other, own[middle] as number) >= rank) high = middle;
    else low = middle + 1;
  }
  return own[low] ?? Infinity;
}

const STEPS_IN_A_DECADE = [1, 1.5, 2, 3, 5, 7];
/** From 0, then from 10 ms up to the longest wait that a policy can ask for, many times over. */
const EDGES_MS = [0, ...listOf(20, (decade) => STEPS_IN_A_DECADE.map((step) => step * 10 ** (decade + 1))).flat()];

export function histogramOf(recorded: Run, runs: readonly Run[], scale: number): DurationBin[] {
  const bins = EDGES_MS.slice(1).map((toMs, index) => {
    const fromMs = EDGES_MS[index] as number;
    const inBin = ({ sortedDurations }: Tally) =>
      bisectLeft(sortedDurations, toMs) - bisectLeft(sortedDurations, fromMs);
    return {
      from_ms: fromMs,
      to_ms: toMs,
      recorded: rounded(total(recorded, inBin) * scale),
      simulated: rounded(mean(runs.map((run) => total(run, inBin))) * scale),
    };
  });
  const isUsed = (bin: DurationBin) => bin.recorded > 0 || bin.simulated > 0;
  return bins.slice(Math.max(0, bins.findIndex(isUsed)), bins.findLastIndex(isUsed) + 1);
}
