import { NOTE } from "@/lib/analysis/simulator/notes";
import { isWithin } from "@/lib/analysis/simulator/policies";
import { isRetryOf, waitBetween } from "@/lib/analysis/simulator/record/recorder";
import type { RecordedAttempt } from "@/lib/analysis/simulator/record/types";
import type { Leg } from "@/lib/core/ledger/words";
import {
  type AttemptDecision,
  backoffMs,
  type Decision,
  decide,
  type Failure,
  faultOf,
  type Moment,
  type Policy,
  type RetryState,
} from "@/lib/core/retry";
import {
  type Cursor,
  cancelTime,
  endedFromOutside,
  finishAsRecorded,
  leaveRecord,
  momentOf,
  prepareAttempt,
  type ReplayContext,
  stopWith,
  wait,
  wasHeldToDeadline,
} from "./cursor";

/** What a policy decides at its lowest and at its highest draw. */
type DecisionRange = readonly [Decision, Decision];

export function decisionRange(policy: Policy, state: RetryState, failure: Failure, moment: Moment): DecisionRange {
  const lowest = decide(policy, state, failure, moment, 0);
  const [low, high] = policy.backoff.jitter;
  return [lowest, low === high ? lowest : decide(policy, state, failure, moment, 1)];
}

export function isSameDecision(a: Decision, b: Decision): boolean {
  if (a.action === "stop") return b.action === "stop" && a.stop === b.stop;
  return b.action === "attempt" && a.leg === b.leg && a.delayMs === b.delayMs;
}

function isSameRange(a: DecisionRange, b: DecisionRange): boolean {
  return isSameDecision(a[0], b[0]) && isSameDecision(a[1], b[1]);
}

function attemptOn(range: DecisionRange, leg: Leg): AttemptDecision | undefined {
  return range.find((decision): decision is AttemptDecision => decision.action === "attempt" && decision.leg === leg);
}

/** One draw may retry and another start a new pass on the same leg. The record says which it was. */
function stateFor([lowest, highest]: DecisionRange, { leg, reason }: RecordedAttempt): RetryState | undefined {
  const isHighest = highest.action === "attempt" && highest.reason === reason && reason === "endurance_retry";
  return attemptOn(isHighest ? [highest, lowest] : [lowest, highest], leg)?.state;
}

/** Whether the policy could have gone to this leg after this wait. An unrecorded wait could be any. */
function allows(range: DecisionRange, leg: Leg, waitMs: number | null): boolean {
  const lowest = attemptOn(range, leg);
  if (!lowest || waitMs === null) return lowest !== undefined;
  const highest = attemptOn([range[1], range[0]], leg) ?? lowest;
  // A high draw can overrun the deadline and start another pass, whose wait may be the shorter one.
  return isWithin(waitMs, Math.min(lowest.delayMs, highest.delayMs), Math.max(lowest.delayMs, highest.delayMs));
}

/** The policy, with its next backoff fixed at one that was really drawn. */
function pinned(policy: Policy, waitMs: number): Policy {
  return { ...policy, backoff: { ...policy.backoff, initial_ms: waitMs, factor: 1, max_ms: null, jitter: [1, 1] } };
}

/**
 * Goes on to the next recorded attempt if the new policy would have made it, and returns null. Otherwise returns the
 * policy to decide by, which keeps the recorded draw where the schedule is unchanged.
 */
export function follow(
  cursor: Cursor,
  context: ReplayContext,
  failure: Failure,
  last: RecordedAttempt,
  next: RecordedAttempt,
) {
  const { change, state, formerState, nowMs } = cursor;
  const waitMs = waitBetween(last, next);
  const drawnMs = last.leg === next.leg && waitMs !== null && isOwnDraw(cursor, failure, waitMs) ? waitMs : null;
  const withDraw = (policy: Policy) => (drawnMs === null ? policy : pinned(policy, drawnMs));

  const policy = withDraw(change.policy);
  const now = decisionRange(policy, state, failure, momentOf(cursor, context));
  const before = decisionRange(withDraw(change.former), formerState, failure, { nowMs });
  if (!staysOnRecord(cursor, context, now, before, next, waitMs)) return policy;

  if (waitMs === null && !change.known && last.leg === next.leg) cursor.ending.notes |= NOTE.assumed_wait;
  cursor.formerState = stateFor(before, next) ?? advanced(formerState, last, next);
  takeRecorded(cursor, last, next, stateFor(now, next) ?? advanced(state, last, next));
  return null;
}

/** A runtime that went on after a success or a cancel did so for reasons of its own, whatever the policy. */
export function followRegardless(cursor: Cursor, last: RecordedAttempt, next: RecordedAttempt): void {
  cursor.formerState = advanced(cursor.formerState, last, next);
  takeRecorded(cursor, last, next, advanced(cursor.state, last, next));
}

function takeRecorded(cursor: Cursor, last: RecordedAttempt, next: RecordedAttempt, state: RetryState): void {
  wait(cursor, last.delayMs);
  cursor.nowMs = Math.max(cursor.nowMs, next.atMs - next.heldMs);
  prepareAttempt(cursor, { leg: next.leg, reason: next.reason, state });
}

function staysOnRecord(
  cursor: Cursor,
  context: ReplayContext,
  now: DecisionRange,
  before: DecisionRange,
  next: RecordedAttempt,
  waitMs: number | null,
) {
  const { known, declared, former } = cursor.change;
  const [fitsNow, fittedBefore] = [allows(now, next.leg, waitMs), allows(before, next.leg, waitMs)];
  // Under a changed schedule, a wait that both could have drawn is still not a fair draw from the new one.
  if (!isSameRange(now, before)) return fitsNow && !fittedBefore;
  if (fitsNow) return true;

  // Both policies decide alike, but the runtime did something else. Assume that it would again, unless a breaker caused
  // it.
  const mayBeBreaker = context.shared !== null && former.breaker !== null && !attemptOn(before, next.leg);
  return !mayBeBreaker && (declared || (known && !attemptOn(now, next.leg)));
}

/** Whether a recorded wait was drawn from the very range that the new policy draws this retry's from. */
function isOwnDraw(
  { change: { policy, former }, state, formerState }: Cursor,
  failure: Failure,
  waitMs: number,
): boolean {
  if (waitMs === failure.retryAfterMs) return false;
  const [lowMs, highMs] = backoffRange(policy, state);
  const [formerLowMs, formerHighMs] = backoffRange(former, formerState);
  return lowMs === formerLowMs && highMs === formerHighMs && isWithin(waitMs, lowMs, highMs);
}

function backoffRange({ backoff }: Policy, { retries }: RetryState): [number, number] {
  return [backoffMs(backoff, retries, 0), backoffMs(backoff, retries, 1)];
}

/** The state after a recorded step that the policy did not call for. */
function advanced(state: RetryState, last: RecordedAttempt, next: RecordedAttempt): RetryState {
  const attempts = state.attempts + 1;
  if (isRetryOf(last, next)) return { ...state, retries: state.retries + 1, attempts };
  const legIndex = state.legs.includes(next.leg) ? state.legs.indexOf(next.leg) : state.legIndex;
  return { ...state, legIndex, retries: 0, passes: state.passes + Number(legIndex <= state.legIndex), attempts };
}

/**
 * Handles the failure at which the record ends. Returns false if the recorded stop no longer applies, so that the new
 * policy decides.
 */
export function settleAsRecorded(cursor: Cursor, context: ReplayContext, failure: Failure): boolean {
  const { change, dispatch, ending } = cursor;
  const now = decisionRange(change.policy, cursor.state, failure, momentOf(cursor, context));
  const before = decisionRange(change.former, cursor.formerState, failure, { nowMs: cursor.nowMs });
  const unchanged = isSameRange(now, before);

  // The deadline passed while a pace held the next attempt, which another pace may not do.
  if (context.paceOf && wasHeldToDeadline(cursor)) return false;

  const [soonest] = now;
  const asRecorded = now.some((decision) => decision.action === "stop" && decision.stop === dispatch.stop);
  if (soonest.action === "stop") {
    const stopsEitherWay = change.known ? unchanged : dispatch.outcome === "failed";
    if (stopsEitherWay || asRecorded) finishAsRecorded(cursor);
    else stopWith(cursor, soonest.stop);
    return true;
  }
  if (before[0].action === "stop") return false;
  // An open breaker may have kept the dispatch from its fallback, and the breakers are being worked out afresh.
  const mayBeBreaker = context.shared !== null && change.former.breaker !== null && before[0].reason !== "retry";
  if (mayBeBreaker && dispatch.outcome === "failed" && !endedFromOutside(cursor)) return false;

  // The former policy might have gone on too, so something else ended the dispatch.
  if (cancelTime(dispatch) !== null && !unchanged) return false;
  if (dispatch.outcome !== "failed" || endedFromOutside(cursor)) {
    if (dispatch.outcome === "failed" && !unchanged) ending.notes |= NOTE.outside_stop;
    finishAsRecorded(cursor);
    return true;
  }
  if (dispatch.stop === "unknown" && change.known) ending.notes |= NOTE.unexplained_stop;
  if (!stopStillApplies(cursor, context, failure, now, before)) return false;

  const elsewhere = { ...change.policy, max_retries: 0, endurance: null };
  const fallback = decide(elsewhere, cursor.state, failure, momentOf(cursor, context), 0);
  if (fallback.action === "attempt" && !cursor.formerState.legs.includes(fallback.leg)) leaveRecord(cursor, fallback);
  else finishAsRecorded(cursor);
  return true;
}

/** Whether the setting behind a recorded stop is no looser than it was. */
function stopStillApplies(
  cursor: Cursor,
  { shared }: ReplayContext,
  failure: Failure,
  now: DecisionRange,
  before: DecisionRange,
): boolean {
  const { policy, former, known } = cursor.change;
  switch (cursor.dispatch.stop) {
    case "spend_ceiling":
      return shared === null;
    case "circuit_open":
      return shared === null || former.breaker === null;
    case "deadline":
      return deadlineStillApplies(cursor, now, before);
    case "retry_after":
      return (known || failure.retryAfterMs == null) && refusesAsMuch(policy, former);
    case "vetoed":
      return policy.retry_on.hint && (known || failure.hint == null);
    case "credential_rejected":
    case "context_overflow":
      return known || faultOf(failure) !== cursor.dispatch.stop;
    case "not_retryable":
      return known;
    default:
      return known && !triesHarder(policy, former);
  }
}

function refusesAsMuch({ retry_after: rule }: Policy, { retry_after: formerRule }: Policy): boolean {
  if (rule.mode === "ignore" || rule.over_max !== "stop") return false;
  return rule.max_ms !== null && rule.max_ms <= (formerRule.max_ms ?? Infinity);
}

function deadlineStillApplies(
  { change, state, formerState }: Cursor,
  now: DecisionRange,
  before: DecisionRange,
): boolean {
  const { policy, former, known, stated } = change;
  if (!known && stated.deadline_ms === undefined && policy.deadline_ms !== null) return now[1].action === "stop";
  if ((state.deadlineAtMs ?? Infinity) > (formerState.deadlineAtMs ?? Infinity)) return false;
  // If no backoff could have overrun the deadline, a wait that the provider asked for did.
  if (before[1].action === "attempt")
    return policy.retry_after.mode !== "ignore" || former.retry_after.mode === "ignore";
  return backoffRange(policy, state)[1] >= backoffRange(former, formerState)[1];
}

function triesHarder(policy: Policy, former: Policy): boolean {
  const limitsOf = ({ max_retries, attempt_ceiling, endurance }: Policy) => [
    max_retries ?? Infinity,
    attempt_ceiling ?? Infinity,
    endurance?.passes ?? 0,
  ];
  const formerLimits = limitsOf(former);
  return limitsOf(policy).some((limit, index) => limit > (formerLimits[index] as number));
}
