import { bisectRight } from "d3-array";
import { clamp, getOrCreate, itemAt, listOf, mean, median } from "@/lib/analysis/simulator/numbers";
import { drawAt, mix, pick, randomFrom } from "@/lib/analysis/simulator/random";
import {
  type Answer,
  type RecordedAttempt,
  type RecordedDispatch,
  SUCCESS,
} from "@/lib/analysis/simulator/record/types";
import { gapIndex } from "./chain";
import { downChanceAfter, downStates } from "./diagnostics";
import { type Fit, fit } from "./fit";
import { type JointOutages, jointOutagesOf, stateAt } from "./hidden-state";
import { NearbyAttempts } from "./latency";
import type { Age, Observations, Streak } from "./observations";
import { NO_FAULT, observedMs, type Recovery } from "./parameters";
import { type Periodicity, periodicityOf } from "./periodicity";
import { type RequestedWait, type RetryAfterBehaviour, requestedWaitOf, retryAfterBehaviour } from "./retry-after";
import type { PosteriorSample } from "./sampler";

/** Identifies one run's random draws. Runs with the same number use the same posterior sample of each leg. */
export interface RunDraws {
  run: number;
  key: number;
  /** What to assume where the record is silent. The two extremes only widen the intervals. */
  assume: "likely" | "best" | "worst";
}

/** An attempt to be modelled. */
export interface AttemptQuery {
  dispatch: RecordedDispatch;
  /** How long it has been on the leg. */
  age: Age;
  atMs: number;
  draws: RunDraws;
  /** Seeds this attempt's draws. */
  key: number;
  outputTokens: number | null;
  /** A wait that this leg asked of this dispatch. */
  requested: RequestedWait | null;
  /** The leg that the dispatch has fallen back from. */
  leaving: LegHealth | null;
}

/** Traffic is near an instant if it is within ten of the leg's usual gaps, but always within these bounds. */
const NEAR_MS = { least: 300_000, most: 3_600_000, usualGaps: 10 };
/** With fewer retries after a kind of failure than this, the record cannot show whether it follows the request. */
const ENOUGH_RETRIES = 10;
/** A state with a lower success rate than this explains any failure, with no need for a request fault. */
const HOPELESS = 0.1;
/** A state with a higher chance than this belongs in the best or the worst case. */
const PLAUSIBLE = 0.025;

/** Consecutive samples are correlated, so consecutive runs take samples this far apart. */
const STRIDE = 7;

/** The fitted model of one leg. */
export class LegHealth {
  private readonly fitted: Fit;
  private readonly periodicity: Periodicity | null;
  private readonly nearby: NearbyAttempts;
  private readonly retryAfter: RetryAfterBehaviour;
  private readonly streaks: Map<RecordedDispatch, number>;
  private readonly nearMs: number;
  private readonly downAfterRecord = new Map<number, number>();
  private readonly observedAges = new Map<number, number>();
  private readonly jointOutages = new Map<PosteriorSample, JointOutages | null>();
  private readonly coverageGaps = new Map<LegHealth | null, CoverageGaps>();

  constructor(
    readonly observations: Observations,
    private readonly key: number,
  ) {
    const { attempts, streaks, times } = observations;
    this.fitted = fit(observations, randomFrom(key));
    this.periodicity = periodicityOf(observations, this.sampleOf({ run: 0 }));
    this.nearby = new NearbyAttempts(observations);
    this.retryAfter = retryAfterBehaviour(attempts);
    this.streaks = new Map(streaks.map(({ dispatch }, index) => [dispatch, index]));
    const usualGapMs = median(Array.from(times.subarray(1), (atMs, index) => atMs - itemAt(times, index))) ?? 0;
    this.nearMs = clamp(usualGapMs * NEAR_MS.usualGaps, NEAR_MS.least, NEAR_MS.most);
  }

  sampleOf({ run }: Pick<RunDraws, "run">): PosteriorSample {
    const { samples } = this.fitted;
    return samples[(run * STRIDE) % samples.length] as PosteriorSample;
  }

  /** The age up to which the record shows what happens to requests with this fault. */
  observedMs(fault: number): number {
    return getOrCreate(this.observedAges, fault, () => {
      const { faults } = this.sampleOf({ run: 0 });
      const faulty = this.observations.streaks.filter((_, index) => faults[index] === fault);
      return observedMs(faulty, ENOUGH_RETRIES);
    });
  }

  /** The recovery rate on the other time scale, if that scale is plausible too. */
  recoveryOnOtherScale({ scale }: Recovery): Recovery | undefined {
    return this.fitted.samples.find(({ parameters }) => parameters.recovery.scale !== scale)?.parameters.recovery;
  }

  hasTrafficNear(atMs: number): boolean {
    const { times } = this.observations;
    const next = bisectRight(times, atMs);
    return Math.min(atMs - (times[next - 1] ?? -Infinity), (times[next] ?? Infinity) - atMs) <= this.nearMs;
  }

  /**
   * Whether an instant is so long after the last observation that the leg may be either up or down. One outage there
   * decides for all the dispatches still under way, and a few runs would seldom draw it.
   */
  isOpenAfterRecord(atMs: number): boolean {
    const sinceMs = atMs - (this.observations.times.at(-1) as number);
    if (sinceMs <= 0) return false;
    const gap = gapIndex(sinceMs);
    const down = getOrCreate(this.downAfterRecord, gap, () =>
      mean(this.fitted.samples.map((sample) => downChanceAfter(sample, sample.path.at(-1) as number, gap))),
    );
    return Math.min(down, 1 - down) > PLAUSIBLE;
  }

  isInCoverageGap({ atMs, age, leaving }: AttemptQuery): boolean {
    const { times, unservedTimes } = this.observations;
    const isDown = (whenMs: number, run: number) => {
      const draws: RunDraws = { run, key: run, assume: "likely" };
      const state = this.stateFor({ atMs: whenMs, draws, leaving }, bisectRight(times, whenMs));
      return downStates(this.sampleOf(draws))[state] === 1;
    };
    const make = () => new CoverageGaps(times, leaving?.observations.unservedTimes ?? unservedTimes, isDown);
    return getOrCreate(this.coverageGaps, leaving, make).covers(atMs, age.ms);
  }

  streak(dispatch: RecordedDispatch): Streak | undefined {
    return this.observations.streaks[this.streaks.get(dispatch) ?? -1];
  }

  requestFaultOf(dispatch: RecordedDispatch, draws: Pick<RunDraws, "run">): number {
    const streak = this.streaks.get(dispatch);
    return streak === undefined ? NO_FAULT : itemAt(this.sampleOf(draws).faults, streak);
  }

  /**
   * Whether the record cannot rule out a persistent fault. Either another plausible model finds one, or the dispatch
   * failed outside any outage that other dispatches saw, with a result that was hardly ever retried.
   */
  isUntested(dispatch: RecordedDispatch, draws: RunDraws): boolean {
    const streak = this.streak(dispatch);
    const index = streak?.recovered ? undefined : streak?.seen.at(-1);
    if (index === undefined) return false;
    const { retried, seen, streakOf } = this.observations;
    if (this.fitted.isInDoubt(itemAt(streakOf, index))) return true;
    if (itemAt(retried, itemAt(seen, index)) >= ENOUGH_RETRIES) return false;
    const { parameters, path } = this.sampleOf(draws);
    const isHopeless = (at: number) => (parameters.emissions[path[at] ?? -1]?.[0] ?? 1) <= HOPELESS;
    return !(isHopeless(index) && (isHopeless(index - 1) || isHopeless(index + 1)));
  }

  /** The leg's answer to a request with no fault. A success still has the cost of the nearby attempt. */
  answer(query: AttemptQuery): Answer {
    const { atMs, key } = query;
    const { attempts, times } = this.observations;
    const next = bisectRight(times, atMs);
    const requested = this.retryAfter.isEnforced ? laterOf(query.requested, requestedWaitAt(attempts[next - 1])) : null;
    if (requested && atMs < requested.untilMs - this.retryAfter.roundingMs)
      return this.askingUntil(requested.answer, requested.untilMs, atMs);

    const answer = this.answerIn(this.stateFor(query, next), query);
    if (answer.retryAfterMs === null || answer.result === SUCCESS || !this.retryAfter.countsDown) return answer;

    const coming = requestedWaitAt(attempts[next]);
    const nearComing = coming && coming.untilMs - atMs <= this.retryAfter.longestMs ? coming : null;
    if (requested && atMs < requested.untilMs && !(query.requested && atMs >= query.requested.untilMs)) {
      return this.askingUntil(answer, requested.untilMs, atMs);
    }
    if (requested && atMs - requested.untilMs < this.retryAfter.longestMs) {
      // The last rate limit has ended. If another is observed next, it began at a uniformly random time since then.
      const isAnother = nearComing && nearComing.untilMs > requested.untilMs + this.retryAfter.roundingMs;
      const begun = isAnother ? (atMs - requested.untilMs) / (itemAt(times, next) - requested.untilMs) : 0;
      if (drawAt(key, 2) >= begun) return this.answerIn(0, query);
    }
    return nearComing ? this.askingUntil(answer, nearComing.untilMs, atMs) : answer;
  }

  /** A recorded answer with this result. */
  answerWith(result: number, state: number, query: AttemptQuery): Answer {
    const { draws, key, outputTokens } = query;
    const neighbour = this.nearby.near(result, state, this.sampleOf(draws).path, query, mix(key, 1));
    if (!neighbour) return this.nearby.unseen(result, mix(key, 1));
    if (result !== 0) return neighbour;
    const latencyMs = this.nearby.latencyFor(neighbour, outputTokens);
    const { cost, costIsWhole, estimatedCost } = neighbour;
    return { result: SUCCESS, latencyMs, retryAfterMs: null, cost, costIsWhole, estimatedCost };
  }

  private stateFor({ atMs, draws, leaving }: Pick<AttemptQuery, "atMs" | "draws" | "leaving">, next: number): number {
    const [sample, runKey] = [this.sampleOf(draws), mix(draws.key, this.key)];
    return (
      (leaving && this.jointOutagesWith(leaving, draws)?.(atMs, runKey)) ??
      this.periodicity?.stateAt(sample, next, atMs, drawAt(runKey, next)) ??
      stateAt(sample, this.observations.times, next, atMs, runKey)
    );
  }

  private jointOutagesWith(first: LegHealth, draws: RunDraws): JointOutages | null {
    const timelineOf = (leg: LegHealth) => ({ times: leg.observations.times, sample: leg.sampleOf(draws) });
    return getOrCreate(this.jointOutages, first.sampleOf(draws), () =>
      jointOutagesOf(timelineOf(first), timelineOf(this)),
    );
  }

  private answerIn(state: number, query: AttemptQuery): Answer {
    const chances = itemAt(this.sampleOf(query.draws).parameters.emissions, state);
    return this.answerWith(pick(chances, drawAt(query.key, 0)), state, query);
  }

  private askingUntil(answer: Answer, untilMs: number, atMs: number): Answer {
    if (!this.retryAfter.countsDown) return answer;
    const { result, latencyMs, cost, costIsWhole, estimatedCost } = answer;
    return { result, latencyMs, retryAfterMs: Math.ceil(untilMs - atMs), cost, costIsWhole, estimatedCost };
  }
}

function requestedWaitAt(attempt: RecordedAttempt | undefined): RequestedWait | null {
  return attempt ? requestedWaitOf(attempt, attempt.atMs) : null;
}

function laterOf(a: RequestedWait | null, b: RequestedWait | null): RequestedWait | null {
  return a && b && b.untilMs > a.untilMs ? b : (a ?? b);
}

/** A gap that affects fewer dispatches than this is ignored, since its error averages out with that of other gaps. */
const MANY_DISPATCHES = 10;
const PROBES = 8;

/**
 * Finds gaps in a leg's record that decide the outcome of many dispatches at once, such as those that a breaker kept
 * away, that failed on another leg, or that gave up just before a lull. Traffic at other times does not reduce this
 * uncertainty.
 */
class CoverageGaps {
  private readonly known = new Map<number, boolean>();

  constructor(
    /** The leg's observations. */
    private readonly times: Float64Array,
    /** When dispatches needed the leg, in order. */
    private readonly needs: Float64Array,
    private readonly isDown: (atMs: number, run: number) => boolean,
  ) {}

  /**
   * Whether an attempt is in such a gap. Its dispatch reached the leg `ageMs` ago, and the others are assumed to retry
   * as long.
   */
  covers(atMs: number, ageMs: number): boolean {
    const { times, needs } = this;
    const next = bisectRight(times, atMs);
    // Ages are rounded to a power of two, which keeps the cache small.
    const doublings = Math.round(Math.log2(Math.max(1, ageMs)));
    const laterMs = 2 ** doublings;
    const first = bisectRight(needs, (times[next - 1] ?? -Infinity) - laterMs);
    const end = bisectRight(needs, (times[next] ?? Infinity) - laterMs);
    if (end - first < MANY_DISPATCHES) return false;
    return getOrCreate(this.known, doublings * (times.length + 1) + next, () =>
      this.isInDoubt(needs.subarray(first, end).map((neededMs) => neededMs + laterMs)),
    );
  }

  private isInDoubt(attemptTimes: Float64Array): boolean {
    const down = listOf(PROBES, (run) => attemptTimes.filter((atMs) => this.isDown(atMs, run)).length);
    down.sort((a, b) => a - b);
    // The lowest and the highest run are dropped as outliers.
    return itemAt(down, PROBES - 2) - itemAt(down, 1) >= MANY_DISPATCHES;
  }
}
