import type { RunDraws } from "@/lib/analysis/simulator/health/leg-health";
import type { Age } from "@/lib/analysis/simulator/health/observations";
import type { RequestedWait } from "@/lib/analysis/simulator/health/retry-after";
import type { Gate } from "@/lib/analysis/simulator/limits/gate";
import type { Model } from "@/lib/analysis/simulator/model";
import type { Notes } from "@/lib/analysis/simulator/notes";
import { type Answer, type RecordedDispatch, SUCCESS } from "@/lib/analysis/simulator/record/types";
import type { EvidenceKind } from "@/lib/contract/names";
import type { Leg, Outcome, Reason, Stop } from "@/lib/core/ledger/words";
import type { AttemptDecision, Moment, RetryState } from "@/lib/core/retry";
import type { PaceQueue, Release } from "./clock";
import { blankEnding, countWait, type Ending } from "./ending";
import type { Change, SharedState } from "./plan";

/** One simulated attempt, for showing a single dispatch. */
export interface Step {
  evidence: EvidenceKind;
  reason: Reason;
  leg: Leg;
  offsetMs: number;
  heldMs: number;
  answer: Answer;
  delayMs: number | null;
}

/** A dispatch part of the way through a replay. */
export interface Cursor {
  dispatch: RecordedDispatch;
  change: Change;
  /** What happens next, at `nowMs`. */
  phase: "begin" | "hold" | "send" | "decide" | "done";
  nowMs: number;
  /** Every attempt so far, and the one about to be sent, is the recorded one. */
  onRecord: boolean;
  state: RetryState;
  /** The retry state under the former policy. It is valid only while `onRecord` is true. */
  formerState: RetryState;
  leg: Leg;
  reason: Reason;
  /** The wait before the attempt about to be sent. */
  waitMs: number | null;
  /** The part of that for which a pace held it. */
  heldMs: number;
  answer: Answer;
  latenciesKnown: boolean;
  /** The wait that `leg` last asked for. */
  requested: RequestedWait | null;
  /** The dispatch's age when it moved to `leg`. This is 0 on its first leg, also when it returns there. */
  arrival: Age;
  /** What has been assumed of all further attempts on `leg`. */
  legNotes: Notes;
  /** What its session had spent when it began. `legwork.run` asks only then. */
  usedUsd: number | null;
  /** Gives back its place in the pace. */
  release: Release | null;
  /** Whether the deadline ended the last attempt. */
  metDeadline: boolean;
  ending: Ending;
  /** Whether a random draw has affected it. */
  isRandom: boolean;
  /** Null unless the caller asked for this dispatch's attempts. */
  steps: Step[] | null;
}

/** What all the dispatches of one run share. */
export interface ReplayContext {
  model: Model;
  /** Null while replaying only the deterministic part. A step that needs a draw then does nothing and returns false. */
  draws: RunDraws | null;
  /** Set where breakers and ceilings are worked out afresh, and not taken from the record. */
  shared: SharedState | null;
  /** Set where holds are worked out afresh. It gives null for a leg with no pace. */
  paceOf: ((leg: Leg) => PaceQueue | null) | null;
  /** The rate limits that attempts must pass. A leg that is not here answers as if the load made no difference. */
  gates: ReadonlyMap<Leg, Gate> | null;
  /** A dispatch that has left the record is given up at this many attempts. */
  mostAttempts: number;
}

const AT_THE_START: Age = { attempts: 0, ms: 0 };
const NO_LEG: Leg = { provider: null, model: null };
const NO_STATE: RetryState = { legs: [], legIndex: 0, retries: 0, passes: 0, attempts: 0, deadlineAtMs: null };
const NO_ANSWER: Answer = { result: SUCCESS, latencyMs: null, retryAfterMs: null, cost: null, costIsWhole: false };

export function newCursor(dispatch: RecordedDispatch, change: Change, traced = false): Cursor {
  return {
    dispatch,
    change,
    phase: "begin",
    nowMs: dispatch.atMs,
    onRecord: true,
    state: NO_STATE,
    formerState: NO_STATE,
    leg: NO_LEG,
    reason: "initial",
    waitMs: 0,
    heldMs: 0,
    answer: NO_ANSWER,
    latenciesKnown: true,
    requested: null,
    arrival: AT_THE_START,
    legNotes: 0,
    usedUsd: null,
    release: null,
    metDeadline: false,
    ending: blankEnding(),
    isRandom: false,
    steps: traced ? [] : null,
  };
}

export function copyOf(cursor: Cursor): Cursor {
  return { ...cursor, ending: { ...cursor.ending }, steps: cursor.steps?.map((step) => ({ ...step })) ?? null };
}

export function momentOf(cursor: Cursor, { shared }: ReplayContext): Moment {
  return shared ? shared.momentFor(cursor.usedUsd, cursor.nowMs) : { nowMs: cursor.nowMs };
}

export function wait(cursor: Cursor, waitMs: number | null): void {
  countWait(cursor.ending, waitMs);
  cursor.waitMs = waitMs;
  const step = cursor.steps?.at(-1);
  if (step) step.delayMs = waitMs;
}

/** Adds the time for which a pace held the next attempt to the wait before it. */
export function hold(cursor: Cursor, heldMs: number): void {
  if (heldMs === 0) return;
  cursor.heldMs = heldMs;
  countWait(cursor.ending, heldMs);
  cursor.nowMs += heldMs;
  if (cursor.waitMs !== null) cursor.waitMs += heldMs;
  const step = cursor.steps?.at(-1);
  if (step) step.delayMs = cursor.waitMs;
}

export function prepareAttempt(cursor: Cursor, { leg, reason, state }: Pick<Cursor, "leg" | "reason" | "state">): void {
  if (leg !== cursor.leg) {
    cursor.requested = null;
    cursor.legNotes = 0;
    const { dispatch, ending, nowMs } = cursor;
    cursor.arrival =
      leg === dispatch.firstLeg ? AT_THE_START : { attempts: ending.attempts, ms: nowMs - dispatch.atMs };
  }
  cursor.leg = leg;
  cursor.reason = reason;
  cursor.state = state;
  cursor.heldMs = 0;
  cursor.phase = "hold";
}

/** Leaves the record for an attempt that the policy decided on. */
export function leaveRecord(cursor: Cursor, decision: AttemptDecision): void {
  cursor.onRecord = false;
  if (cursor.ending.attempts > 0) wait(cursor, decision.delayMs);
  cursor.nowMs += decision.delayMs;
  prepareAttempt(cursor, decision);
}

export function finish(cursor: Cursor, outcome: Outcome, stop: Stop | null): void {
  cursor.ending.outcome = outcome;
  cursor.ending.stop = stop;
  cursor.phase = "done";
}

export function stopWith(cursor: Cursor, stop: Stop): void {
  finish(cursor, stop === "cancelled" ? "cancelled" : "failed", stop);
}

/** Ends as the record does, with any wait that a cancel or a ceiling left after its last attempt. */
export function finishAsRecorded(cursor: Cursor): void {
  const { attempts, outcome, stop } = cursor.dispatch;
  const lastWaitMs = attempts.at(-1)?.delayMs ?? null;
  if (lastWaitMs !== null) wait(cursor, lastWaitMs);
  finish(cursor, outcome, stop);
}

/** When the user cancelled, where the record shows it: the end of the last attempt, or of the wait after it. */
export function cancelTime({ outcome, attempts, atMs, durationMs }: RecordedDispatch): number | null {
  const last = attempts.at(-1);
  if (outcome !== "cancelled" || !last || durationMs === null) return null;
  if (last.result.settlement === "cancelled") return atMs + durationMs;
  return last.delayMs === null ? null : atMs + durationMs + last.delayMs;
}

export function wasHeldToDeadline({ dispatch: { stop, attempts }, change }: Cursor): boolean {
  return stop === "deadline" && change.former.pace !== null && attempts.at(-1)?.delayMs !== null;
}

/** Whether something that no policy controls ended the record, at a time that it does not show. */
export function endedFromOutside({ dispatch, change }: Cursor): boolean {
  if (dispatch.outcome === "open") return true;
  if (dispatch.outcome === "cancelled") return cancelTime(dispatch) === null;
  if (dispatch.stop === "spend_ceiling") return change.former.session_ceiling_usd === null;
  // A wait after the last attempt shows that the policy meant to go on. Vakyartha leaves just that of a cancel.
  if (dispatch.stop === "unknown") return change.known && Boolean(dispatch.attempts.at(-1)?.delayMs);
  return dispatch.stop === "deadline" && dispatch.deadlineAtMs === null && change.former.deadline_ms === null;
}
