import type { GivenLimit } from "@/lib/contract/schemas/simulate";
import { legKey } from "@/lib/core/ledger/leg";
import type { Leg } from "@/lib/core/ledger/words";
import type { Costs } from "./costs";
import { type AttemptQuery, LegHealth, type RunDraws } from "./health/leg-health";
import { type Age, observe, UNAVAILABLE } from "./health/observations";
import type { RequestedWait } from "./health/retry-after";
import { type LegLimits, learntLimits, withGiven } from "./limits/rate-limits";
import { NOTE, type Notes, UNSUPPORTED } from "./notes";
import { getOrCreate, itemAt } from "./numbers";
import { drawAt, keyOfText, mix } from "./random";
import { type Answer, type RecordedDispatch, type Recording, SUCCESS } from "./record/types";
import { answerWithFault, RequestFaults } from "./request-faults";

/** An attempt that the record does not hold. */
interface Unrecorded {
  dispatch: RecordedDispatch;
  ordinal: number;
  age: Age;
  leg: Leg;
  atMs: number;
  requested: RequestedWait | null;
  /** What has already been assumed about this attempt. */
  notes: Notes;
}

export interface Drawn {
  answer: Answer;
  notes: Notes;
}

/** The busiest legs are fitted at once, so that no later policy waits. Any other is fitted when it is first needed. */
const FITTED_AT_ONCE = 12;
const NOTHING_KNOWN = { latencyMs: null, retryAfterMs: null, cost: null, costIsWhole: false };

/** The model fitted to one window. Fitting is the costly part, and does not depend on the policy or the seed. */
export class Model {
  private readonly healths = new Map<Leg, LegHealth | null>();
  private readonly faults = new RequestFaults((leg) => this.healthOf(leg));
  private learnt: ReadonlyMap<Leg, LegLimits> | null = null;

  constructor(
    readonly recording: Recording,
    private readonly costs: Costs,
    /** The part of the traffic that the recording holds. */
    readonly share: number,
    /** Set where some limits were given. `base` is the model without them. */
    private readonly given: { base: Model; limits: ReadonlyMap<Leg, LegLimits> } | null = null,
  ) {}

  get limits(): ReadonlyMap<Leg, LegLimits> {
    if (this.given) return this.given.limits;
    this.learnt ??= learntLimits(this.recording, this.share);
    return this.learnt;
  }

  withLimits(given: readonly GivenLimit[]): Model {
    const { recording, costs, share } = this;
    const base = this.given?.base ?? this;
    return new Model(recording, costs, share, { base, limits: withGiven(base.limits, given, recording, share) });
  }

  /** Whether a leg's limits are other than those that the record was made under. */
  hasGivenLimits(leg: Leg): boolean {
    return this.given !== null && this.limits.get(leg) !== this.given.base.limits.get(leg);
  }

  fitBusiestLegs(): this {
    for (const leg of this.recording.legs.slice(0, FITTED_AT_ONCE)) this.healthOf(leg);
    return this;
  }

  healthOf(leg: Leg): LegHealth | null {
    return getOrCreate(this.healths, leg, () => {
      const behind = this.limits.get(leg)?.record.behind;
      const base = this.given?.base;
      if (base && (!behind?.size || behind === base.limits.get(leg)?.record.behind)) return base.healthOf(leg);
      const observations = observe(this.recording.dispatches, leg, behind);
      return observations.times.length === 0 ? null : new LegHealth(observations, keyOfText(legKey(leg)));
    });
  }

  draw(attempt: Unrecorded, draws: RunDraws): Drawn {
    const { dispatch, leg, atMs } = attempt;
    const health = this.healthOf(leg);
    const sized = this.sizedLike(dispatch, leg, draws);
    const leaving = health && dispatch.firstLeg && dispatch.firstLeg !== leg ? this.healthOf(dispatch.firstLeg) : null;
    const query = queryOf(attempt, draws, sized, leaving);

    let { notes } = attempt;
    if (!dispatch.timed) notes |= NOTE.no_times;
    else if (!health?.hasTrafficNear(atMs)) notes |= NOTE.no_traffic;
    else if (health.isOpenAfterRecord(atMs)) notes |= NOTE.after_record;

    let faultless = health ? health.answer(query) : this.answerWithoutTraffic(dispatch, query);
    if (notes & UNSUPPORTED) faultless = this.assumedAnswer(faultless, attempt, query, notes);
    // The runs already vary across a coverage gap, so it needs no best and worst case.
    else if (health?.isInCoverageGap(query)) notes |= NOTE.coverage_gap;
    const diagnosis = this.faults.diagnose(leg, query);
    const answer = answerWithFault(diagnosis, faultless, query);
    return { answer: this.priced(answer, leg, sized), notes: notes | diagnosis.notes };
  }

  /** The dispatch whose token sizes stand for this one's. Those that a limit on tokens refuses are larger than most. */
  sizedLike(dispatch: RecordedDispatch, leg: Leg, draws: RunDraws): RecordedDispatch | null {
    return this.limits.get(leg)?.record.sizedLike.get(dispatch) ?? this.costs.sizedLike(dispatch, draws.key);
  }

  /** The latency and cost that an attempt would have if it succeeded. */
  success(attempt: Unrecorded, draws: RunDraws): Answer {
    const sized = this.sizedLike(attempt.dispatch, attempt.leg, draws);
    return this.priced(this.plainSuccess(attempt, queryOf(attempt, draws, sized, null)), attempt.leg, sized);
  }

  /** A leg with no traffic at all is taken to be as healthy as the dispatch's own leg was at some other time. */
  private answerWithoutTraffic(dispatch: RecordedDispatch, query: AttemptQuery): Answer {
    const health = dispatch.firstLeg && this.healthOf(dispatch.firstLeg);
    if (!health) return { ...NOTHING_KNOWN, result: SUCCESS };
    const { times } = health.observations;
    const otherMs = itemAt(times, Math.floor(drawAt(mix(query.draws.key, dispatch.key), -4) * times.length));
    const answer = health.answer({ ...query, atMs: otherMs + query.atMs - dispatch.atMs, requested: null });
    return answer.result === SUCCESS ? { ...answer, cost: null, costIsWhole: false, estimatedCost: null } : answer;
  }

  private assumedAnswer(likely: Answer, attempt: Unrecorded, query: AttemptQuery, notes: Notes): Answer {
    const { assume } = query.draws;
    if (assume === "best" && likely.result !== SUCCESS) return this.plainSuccess(attempt, query);
    // The worst case of a limit that is not understood is a much smaller one, which has already admitted this attempt.
    const isOnlyLimit = (notes & UNSUPPORTED) === NOTE.unexplained_limit;
    if (assume !== "worst" || likely.result !== SUCCESS || isOnlyLimit) return likely;
    const own = attempt.dispatch.attempts.findLast(({ result }) => result.failure && !result.failure.cancelled);
    return own ?? { ...likely, result: UNAVAILABLE, cost: 0, costIsWhole: true, estimatedCost: null };
  }

  private plainSuccess({ leg, dispatch }: Unrecorded, query: AttemptQuery): Answer {
    const own = this.healthOf(leg)?.answerWith(0, 0, query);
    const borrowed = () => dispatch.firstLeg && this.healthOf(dispatch.firstLeg)?.answerWith(0, 0, query);
    return own ?? { ...NOTHING_KNOWN, result: SUCCESS, latencyMs: borrowed()?.latencyMs ?? null };
  }

  /**
   * Where token counts or rates are missing, a success keeps the cost of the nearby attempt, which may be unknown too.
   */
  private priced(answer: Answer, leg: Leg, sized: RecordedDispatch | null): Answer {
    if (answer.result !== SUCCESS || !sized) return answer;
    const { cost, costIsWhole, estimatedCost } = this.costs.chargeOn(leg, sized);
    if (!costIsWhole && answer.costIsWhole) return answer;
    return { result: SUCCESS, latencyMs: answer.latencyMs, retryAfterMs: null, cost, costIsWhole, estimatedCost };
  }
}

function queryOf(
  { dispatch, ordinal, age, atMs, requested }: Unrecorded,
  draws: RunDraws,
  sized: RecordedDispatch | null,
  leaving: LegHealth | null,
): AttemptQuery {
  const key = mix(mix(draws.key, dispatch.key), ordinal);
  return { dispatch, age, atMs, draws, key, outputTokens: sized?.usage?.output ?? null, requested, leaving };
}
