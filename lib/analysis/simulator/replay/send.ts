import type { RunDraws } from "@/lib/analysis/simulator/health/leg-health";
import { requestedWaitOf } from "@/lib/analysis/simulator/health/retry-after";
import type { Gate } from "@/lib/analysis/simulator/limits/gate";
import type { Drawn } from "@/lib/analysis/simulator/model";
import { NOTE, UNSUPPORTED } from "@/lib/analysis/simulator/notes";
import { isWithin } from "@/lib/analysis/simulator/policies";
import { drawAt, mix } from "@/lib/analysis/simulator/random";
import { isClientTimeout } from "@/lib/analysis/simulator/record/recorder";
import { type Answer, type RecordedAttempt, type Result, SUCCESS } from "@/lib/analysis/simulator/record/types";
import type { EvidenceKind } from "@/lib/contract/names";
import { decideResume } from "@/lib/core/retry";
import { type Cursor, cancelTime, hold, type ReplayContext, stopWith } from "./cursor";
import { countAttempt } from "./ending";
import type { Change } from "./plan";

/** A recorded attempt stands if the new pace holds it for as long as the former one did, to within this. */
const SAME_HOLD_MS = 2;

/** Holds the next attempt as the record did, where the pace is not being worked out afresh. */
export function holdAsRecorded(cursor: Cursor): void {
  const recorded = recordedAttempt(cursor);
  if (recorded) hold(cursor, recorded.heldMs);
  cursor.phase = "send";
}

/** When a held attempt would give up its place. */
export function leavingTime(cursor: Cursor): number {
  return Math.min(deadlineOf(cursor), cancelTime(cursor.dispatch) ?? Infinity);
}

/** Goes on from a hold that ended at `nowMs`, with the attempt's turn or, if not `isAdmitted`, without. */
export function endHold(cursor: Cursor, nowMs: number, isAdmitted: boolean): void {
  const heldMs = nowMs - cursor.nowMs;
  if (Math.abs(heldMs - (recordedAttempt(cursor)?.heldMs ?? heldMs)) > SAME_HOLD_MS) cursor.onRecord = false;
  // The ledger keeps a wait with an attempt, so a dispatch that never made one has none.
  if (isAdmitted || cursor.ending.attempts > 0) hold(cursor, heldMs);
  if (isAdmitted) cursor.phase = "send";
  else stopWith(cursor, nowMs < deadlineOf(cursor) ? "cancelled" : "deadline");
}

function recordedAttempt({ onRecord, dispatch, ending }: Cursor): RecordedAttempt | undefined {
  return onRecord ? dispatch.attempts[ending.attempts] : undefined;
}

function deadlineOf({ dispatch, change }: Cursor): number {
  return dispatch.atMs + (change.policy.deadline_ms ?? Infinity);
}

/**
 * Makes the next attempt, from the record if possible and otherwise from the model. Returns false if that needs a draw
 * and there is none.
 */
export function send(cursor: Cursor, context: ReplayContext): boolean {
  const recorded = recordedAttempt(cursor);
  const gate = context.gates?.get(cursor.leg);
  if (gate && context.draws) sendThrough(gate, cursor, context, context.draws);
  else if (recorded && !wasCutShort(recorded, cursor)) replay(cursor, recorded);
  else if (context.draws) takeDrawn(cursor, draw(cursor, context, context.draws, recorded));
  else return false;
  return true;
}

/** A recorded answer stands for as long as the leg's rate limits would give it again. */
function sendThrough(gate: Gate, cursor: Cursor, context: ReplayContext, draws: RunDraws): void {
  const { dispatch, ending } = cursor;
  const recorded = recordedAttempt(cursor);
  const isWhole = recorded !== undefined && !wasCutShort(recorded, cursor);
  const served = recorded ? gate.served(recorded) : null;
  gate.arrive(dispatch, cursor.nowMs);

  let isRefused = served === null;
  if (gate.isAsRecorded(recorded) && isWhole) replay(cursor, recorded);
  else {
    cursor.legNotes |= gate.notes;
    let drawn: Drawn | null = isWhole && served ? { answer: served, notes: gate.notes } : null;
    const behind = () => (drawn ??= draw(cursor, context, draws, served ?? undefined));
    const key = mix(mix(draws.key, dispatch.key), ending.attempts);
    const refusal = gate.refusal(recorded, key, () => behind().answer.result.settlement === "failed");
    isRefused = refusal !== null;
    const answer = refusal ?? gate.queued(behind().answer);
    if (answer === recorded) replay(cursor, recorded);
    else takeDrawn(cursor, { answer, notes: refusal ? gate.notes : behind().notes });
    if (isRefused) ending.notes |= gate.notes;
  }
  // A rule that is in doubt cannot show that a refusal would have stood under another load.
  if (isRefused) ending.notes |= gate.notes & NOTE.unexplained_limit;
  gate.charge(cursor.answer, isRefused);
  // The limiter itself decides when there is room again.
  if (isRefused) cursor.requested = null;
}

function takeDrawn(cursor: Cursor, { answer, notes }: Drawn): void {
  const { ending, reason } = cursor;
  cursor.isRandom = true;
  cursor.onRecord = false;
  ending.notes |= notes;
  const isLimited = notes & (NOTE.limited | NOTE.unexplained_limit);
  if (cursor.answer.result.failure?.status === 429 && reason !== "route_fallback" && !isLimited)
    ending.notes |= NOTE.rate_limit;
  const seen = untilCancel(cursor, withinTimeLimits(cursor, answer, null));
  if (seen.result === CANCELLED) cursor.metDeadline = false;
  take(cursor, seen, notes & UNSUPPORTED ? "unsupported" : "modelled", null);
}

function replay(cursor: Cursor, recorded: RecordedAttempt): void {
  const { policy, former, known } = cursor.change;
  const answer = withinTimeLimits(cursor, recorded, recorded);
  if (answer !== recorded) cursor.onRecord = false;

  const hasNewLimit = (key: "attempt_timeout_ms" | "deadline_ms") =>
    policy[key] !== null && !(known && policy[key] === former[key]);
  if (recorded.latencyMs === null && (hasNewLimit("attempt_timeout_ms") || hasNewLimit("deadline_ms"))) {
    cursor.ending.notes |= NOTE.untimed_limit;
  }
  take(cursor, answer, "replayed", recorded.reportedOffsetMs);
}

function draw(cursor: Cursor, context: ReplayContext, draws: RunDraws, cutShort: RecordedAttempt | undefined): Drawn {
  const { model } = context;
  const { dispatch, leg, nowMs: atMs, requested, arrival, legNotes: notes } = cursor;
  const ordinal = cursor.ending.attempts;
  const age = { attempts: ordinal - arrival.attempts, ms: atMs - dispatch.atMs - arrival.ms };
  const attempt = { dispatch, ordinal, age, leg, atMs, requested, notes };

  let drawn = cutShort && !cutShort.metDeadline ? { answer: cutShort, notes } : model.draw(attempt, draws);
  if (cutShort?.metDeadline) {
    // All that is known is that it would have taken longer than it was given.
    const isLonger = ({ latencyMs }: Answer) => latencyMs === null || latencyMs > (cutShort.latencyMs as number);
    for (let tries = 1; tries <= TRIES_FOR_LONGER && !isLonger(drawn.answer); tries++) {
      drawn = { answer: model.success({ ...attempt, ordinal: -tries }, draws), notes: drawn.notes };
    }
    if (!isLonger(drawn.answer)) drawn = { answer: cutShort, notes: drawn.notes };
  }
  if (drawn.answer !== cutShort && !outlastedFormerTimeout(drawn.answer, cursor.change)) {
    const own = drawn.answer.result === SUCCESS ? displacedSuccess(cursor, context) : null;
    return own ? { answer: own, notes: drawn.notes } : drawn;
  }
  const answer = leftToRun(cursor, drawn.answer, model.success(attempt, draws), draws);
  return { answer, notes: drawn.notes | NOTE.longer_timeout };
}

/** A recorded success that a pace or a refusal only moves to another time keeps its latency and its cost. */
function displacedSuccess({ dispatch, leg, ending }: Cursor, { gates, paceOf }: ReplayContext): Answer | null {
  const [own, gate] = [dispatch.attempts[ending.attempts], gates?.get(leg)];
  if (!(gate || paceOf) || own?.leg !== leg || own.result !== SUCCESS) return null;
  return gate ? gate.served(own) : own;
}

function untilCancel({ dispatch, nowMs }: Cursor, answer: Answer): Answer {
  const leftMs = (cancelTime(dispatch) ?? Infinity) - nowMs;
  return answer.latencyMs !== null && answer.latencyMs > leftMs ? cancelledAfter(Math.max(0, leftMs)) : answer;
}

function take(cursor: Cursor, answer: Answer, evidence: EvidenceKind, reportedOffsetMs: number | null): void {
  const { dispatch, ending, leg, waitMs } = cursor;
  // As in the ledger, a duration is the sum of its parts, and failing that the span of the reported times.
  const whole = ending.unrecordedWaits === 0 && cursor.latenciesKnown;
  const summedMs = ending.durationMs === null || waitMs === null ? null : ending.durationMs + waitMs;
  const startMs = whole || evidence !== "replayed" ? summedMs : reportedOffsetMs;
  ending.durationMs = startMs === null || answer.latencyMs === null ? null : startMs + answer.latencyMs;
  ending.knownMs += waitMs ?? 0;
  countAttempt(ending, answer);
  if (evidence !== "replayed") ending[evidence]++;
  if (switchesModel(cursor)) ending.notes |= NOTE.model_switch;

  cursor.steps?.push({
    evidence,
    reason: cursor.reason,
    leg,
    offsetMs: cursor.nowMs - dispatch.atMs,
    heldMs: cursor.heldMs,
    answer,
    delayMs: null,
  });
  cursor.latenciesKnown &&= answer.latencyMs !== null;
  cursor.requested = requestedWaitOf(answer, cursor.nowMs);
  cursor.answer = answer;
  // An unknown latency leaves the clock at the earliest that it could be.
  cursor.nowMs += answer.latencyMs ?? 0;
  cursor.phase = "decide";
}

function switchesModel({ dispatch: { sessionModel, firstLeg }, leg }: Cursor): boolean {
  if (leg === firstLeg || sessionModel === null || leg.model === null) return false;
  return decideResume({ cursor: { model: sessionModel }, hasHistory: true }, leg.model).action === "refuse";
}

const TIMED_OUT: Result = { settlement: "unknown", failure: { fault: "timeout", domain: "deadline" } };
const CANCELLED: Result = { settlement: "cancelled", failure: { cancelled: true } };

/** An attempt that ran into the former timeout is taken to have needed up to this many times as long. */
const LONGEST_OVERRUN = 10;

const TRIES_FOR_LONGER = 30;

/** An attempt that is given up may have been billed, for an amount that nobody reports. */
function abandoned(result: Result, latencyMs: number): Answer {
  return { result, latencyMs, retryAfterMs: null, cost: null, costIsWhole: false };
}

function cancelledAfter(latencyMs: number): Answer {
  return abandoned(CANCELLED, latencyMs);
}

/**
 * The answer as a client with the new timeout and deadline sees it, and notes on the cursor which of them ended it. It is
 * the same object where they change nothing.
 */
function withinTimeLimits(cursor: Cursor, answer: Answer, recorded: RecordedAttempt | null): Answer {
  const { policy, former, known } = cursor.change;
  const isKept = (key: "attempt_timeout_ms" | "deadline_ms") => recorded && known && former[key] === policy[key];
  const timeoutMs = isKept("attempt_timeout_ms") ? Infinity : (policy.attempt_timeout_ms ?? Infinity);
  const leftMs = isKept("deadline_ms") ? Infinity : Math.max(0, deadlineOf(cursor) - cursor.nowMs);
  const limitMs = Math.min(timeoutMs, leftMs);
  const { latencyMs } = answer;
  const mayBeSameLimit = timeoutMs < leftMs || !known;
  const isSameEnd =
    latencyMs !== null && mayBeSameLimit && isClientTimeout(answer) && isWithin(latencyMs, limitMs, limitMs);
  const isCut = latencyMs !== null && latencyMs > limitMs && !isSameEnd;
  cursor.metDeadline = (isCut && leftMs <= timeoutMs) || (!isCut && recorded !== null && recorded.metDeadline);
  return isCut ? abandoned(TIMED_OUT, Math.ceil(limitMs)) : answer;
}

/** Whether the former timeout or deadline cut this attempt short, and the new policy would have let it run on. */
function wasCutShort(recorded: RecordedAttempt, { change }: Cursor): boolean {
  if (!recorded.metDeadline) return outlastedFormerTimeout(recorded, change);
  return (change.policy.deadline_ms ?? Infinity) > (change.former.deadline_ms ?? Infinity);
}

function outlastedFormerTimeout(answer: Answer, { policy, former }: Change): boolean {
  const formerMs = former.attempt_timeout_ms;
  if (formerMs === null || (policy.attempt_timeout_ms ?? Infinity) <= formerMs) return false;
  return isClientTimeout(answer) && answer.latencyMs !== null && isWithin(answer.latencyMs, formerMs, formerMs);
}

/** The record cannot show how a timed-out attempt would have ended, so it succeeds late or hangs, with even odds. */
function leftToRun({ dispatch, ending, change }: Cursor, cutShort: Answer, success: Answer, draws: RunDraws): Answer {
  const key = mix(mix(draws.key, dispatch.key), ending.attempts);
  const formerMs = cutShort.latencyMs as number;
  const answers = draws.assume === "likely" ? drawAt(key, 5) < 0.5 : draws.assume === "best";
  if (!answers) return abandoned(TIMED_OUT, change.policy.attempt_timeout_ms ?? formerMs * LONGEST_OVERRUN);
  const overrun = draws.assume === "best" ? 1 : LONGEST_OVERRUN ** drawAt(key, 6);
  return { ...success, latencyMs: Math.round(formerMs * overrun) };
}
