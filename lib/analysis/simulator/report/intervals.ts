import { deviation, sum } from "d3-array";
import { mean } from "@/lib/analysis/simulator/numbers";
import type { JudgedFigure } from "@/lib/contract/names";
import type { Figures, Interval, SimulatedFigures } from "@/lib/contract/schemas/simulate";
import { durationAt, estimatedUsd, type Run, rounded, type Tally, total } from "./figures";

interface Spread {
  /** The figures that the runs average to. */
  centre: Figures;
  runs: readonly Figures[];
  /** Runs that assume the best and the worst where the record is silent. */
  extremes: readonly Figures[];
  recorded: Figures;
  dispatches: number;
  /** The share of the window that was replayed. */
  sampledShare: number;
  /** One run of that share. */
  sample: Run;
  /** Widens every interval, for a reply that has an unsupported figure. */
  isOpen?: boolean;
}

const NORMAL_95TH = 1.645;
const NORMAL_995TH = 2.576;
/**
 * The runs all use one family of models, so they cannot show its error. This share of the predicted change is allowed
 * for it.
 */
const MISFIT = 0.02;

/** How many standard deviations of some runs hold a further one nine times in ten (Student's t, to first order). */
function predictionFactor(runs: number): number {
  return (NORMAL_95TH + (NORMAL_95TH ** 3 + NORMAL_95TH) / (4 * (runs - 1))) * Math.sqrt(1 + 1 / runs);
}

/** Half the width of a 90% prediction interval for one more run. */
function runMargin(values: readonly number[]): number {
  return values.length > 1 ? predictionFactor(values.length) * (deviation(values) as number) : 0;
}

function intervalOf(spread: Spread, of: (figures: Figures) => number | null, samplingVariance = 0): Interval | null {
  const centre = of(spread.centre);
  if (centre === null) return null;
  const known = (runs: readonly Figures[]) => runs.map(of).filter((value) => value !== null);
  const [values, extremes] = [known(spread.runs), known(spread.extremes)];
  const runVariance = runMargin(values) ** 2;
  const change = runVariance > 0 ? centre - (of(spread.recorded) ?? centre) : 0;
  const margin = Math.sqrt(runVariance + NORMAL_95TH ** 2 * (samplingVariance + (MISFIT * change) ** 2));
  const around = (value: number, reach: number) => [value - reach, value + reach];
  // The truth may well be at an extreme, which is a single run, and so needs a margin too.
  const ends = spread.isOpen
    ? [centre, ...extremes].flatMap((value) => around(value, (margin * NORMAL_995TH) / NORMAL_95TH))
    : [...around(centre, margin), ...extremes];
  return [Math.max(0, Math.min(...ends)), Math.max(...ends)];
}

/** A count is whole, so its interval is rounded outwards. */
function outwards([low, high]: Interval, most = Infinity): Interval {
  return low === high ? [low, high] : [Math.floor(low), Math.min(most, Math.ceil(high))];
}

/** The variance that replaying only a sample adds to each figure, from one run of it. */
function samplingVariances({ sample, sampledShare, centre }: Spread) {
  const unsampled = 1 - sampledShare;
  const size = total(sample, ({ outcomes }) => sum(Object.values(outcomes)));
  const timed = total(sample, ({ sortedDurations }) => sortedDurations.length);
  const scatter = (key: keyof Tally["squares"], of: (tally: Tally) => number, count = size) =>
    unsampled * Math.max(0, total(sample, ({ squares }) => squares[key]) - total(sample, of) ** 2 / count);
  const scaled = (variance: number) => variance / sampledShare ** 2;
  // One failure is added, so that a sample with none does not claim that the window has none.
  const failed = centre.failed * sampledShare + 1;
  function ofPercentile(percent: number): number {
    const rankError = NORMAL_95TH * Math.sqrt((unsampled * percent * (100 - percent)) / timed);
    const around = [-rankError, rankError].map((error) => durationAt(sample, percent + error));
    return (reachFrom(durationAt(sample, percent), around) / NORMAL_95TH) ** 2;
  }
  return {
    failed: scaled(unsampled * failed * (1 - failed / (size + 2))),
    attempts: scaled(scatter("attempts", (tally) => tally.attempts)),
    waiting: scaled(scatter("waitingMs", (tally) => tally.waitingMs)),
    spend: scaled(scatter("usd", (tally) => Number(tally.picodollars) / 1e12)),
    mean: scatter("durationMs", (tally) => sum(tally.sortedDurations), timed) / timed ** 2,
    p95: ofPercentile(95),
    p99: ofPercentile(99),
  };
}

export function withIntervals(spread: Spread): SimulatedFigures {
  const { centre, dispatches, sampledShare } = spread;
  const sampling = sampledShare < 1 ? samplingVariances(spread) : null;
  const inMs = (of: (figures: Figures) => number | null, variance?: number) =>
    (intervalOf(spread, of, variance)?.map(rounded) as Interval) ?? null;
  const spend = intervalOf(spread, ({ spend_usd }) => (spend_usd === null ? null : Number(spend_usd)), sampling?.spend);
  const dollars = (amount: number) => (spend?.[0] === spend?.[1] ? centre.spend_usd : null) ?? estimatedUsd(amount);
  return {
    ...centre,
    failed_interval: outwards(intervalOf(spread, ({ failed }) => failed, sampling?.failed) as Interval, dispatches),
    attempts_interval: outwards(intervalOf(spread, ({ attempts }) => attempts, sampling?.attempts) as Interval),
    mean_duration_interval: inMs(({ duration_ms }) => duration_ms.mean, sampling?.mean),
    p95_duration_interval: inMs(({ duration_ms }) => duration_ms.p95, sampling?.p95),
    p99_duration_interval: inMs(({ duration_ms }) => duration_ms.p99, sampling?.p99),
    waiting_interval: inMs(({ waiting_ms }) => waiting_ms, sampling?.waiting),
    spend_interval: spend && [dollars(spend[0]), dollars(spend[1])],
  };
}

/** The accuracy that the simulator aims at, as shares of the dispatches, of the change, and of the figure itself. */
const AIM = { dispatches: 0.005, change: 0.1, attempts: 0.03, duration: 0.1 };
const AIM_UNDER_LIMITS = { ...AIM, dispatches: 0.01, attempts: 0.05 };

interface SupportInput {
  simulated: SimulatedFigures;
  recorded: Figures;
  dispatches: number;
  runs: readonly Run[];
  /** Runs that assume the best and the worst where the record is silent. */
  extremes: readonly Run[];
  scale: number;
  /** Whether the runs went through a rate limit. */
  isLimited: boolean;
}

/**
 * The figures that the record cannot support: those whose interval reaches further than the simulator's aim, where
 * the dispatches with an unsupported attempt alone vary by that much too. Under a rate limit all the dispatches count,
 * since what one takes of it changes what the others get.
 */
export function unsupportedFigures(input: SupportInput): JudgedFigure[] {
  const { simulated, recorded, dispatches, runs, extremes, scale, isLimited } = input;
  const aim = isLimited ? AIM_UNDER_LIMITS : AIM;

  function isOpen(centre: number, interval: Interval | null, allowed: number, partOf: (run: Run) => number): boolean {
    if (!interval || reachFrom(centre, interval) <= allowed) return false;
    const parts = runs.map(partOf);
    return Math.max(runMargin(parts), reachFrom(mean(parts), extremes.map(partOf))) > allowed;
  }

  const { failed, attempts, duration_ms: durations } = simulated;
  const allowedFailures = Math.max(aim.dispatches * dispatches, aim.change * Math.abs(failed - recorded.failed));
  const part = (key: keyof Tally["ofUnsupported"]) => (run: Run) =>
    total(run, (tally) => (isLimited ? wholeOf(tally) : tally.ofUnsupported)[key]);
  const scaled = (key: "failed" | "attempts") => (run: Run) => part(key)(run) * scale;
  const partOfMean = (run: Run) =>
    part("durationMs")(run) / total(run, ({ sortedDurations }) => sortedDurations.length);

  const figures: (JudgedFigure | false)[] = [
    isOpen(failed, simulated.failed_interval, allowedFailures, scaled("failed")) && "failed",
    isOpen(attempts, simulated.attempts_interval, aim.attempts * attempts, scaled("attempts")) && "attempts",
    durations.mean !== null &&
      isOpen(durations.mean, simulated.mean_duration_interval, aim.duration * durations.mean, partOfMean) &&
      "mean_duration",
  ];
  return figures.filter((figure) => figure !== false);
}

function wholeOf({ outcomes, attempts, sortedDurations }: Tally): Tally["ofUnsupported"] {
  return { failed: outcomes.failed, attempts, durationMs: sum(sortedDurations) };
}

function reachFrom(centre: number, values: readonly number[]): number {
  return Math.max(0, ...values.map((value) => Math.abs(value - centre)));
}
