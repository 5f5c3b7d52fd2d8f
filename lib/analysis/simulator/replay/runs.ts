import { sum } from "d3-array";
import type { RunDraws } from "@/lib/analysis/simulator/health/leg-health";
import { Gate } from "@/lib/analysis/simulator/limits/gate";
import { costIn } from "@/lib/analysis/simulator/limits/trace";
import type { Model } from "@/lib/analysis/simulator/model";
import { getOrCreate } from "@/lib/analysis/simulator/numbers";
import { mix } from "@/lib/analysis/simulator/random";
import { type RecordedDispatch, SUCCESS } from "@/lib/analysis/simulator/record/types";
import { MAX_ATTEMPTS } from "@/lib/core/ledger/dispatch";
import type { Leg } from "@/lib/core/ledger/words";
import type { Policy } from "@/lib/core/retry";
import { Clock, PaceQueue } from "./clock";
import { type Coupling, couplingOf } from "./coupling";
import { type Cursor, copyOf, newCursor, type ReplayContext, type Step } from "./cursor";
import { decideFirst, decideNext } from "./decide";
import { type Ending, recordedEnding } from "./ending";
import { longestAttemptMs, planOf, SharedState } from "./plan";
import { endHold, holdAsRecorded, leavingTime, send } from "./send";

export type Visitor = (dispatch: RecordedDispatch, ending: Ending, steps: Step[] | null) => void;

/**
 * A policy's replay, split into the dispatches that are the same in every run and those that depend on random draws.
 */
interface Replay {
  eachCertain(visit: Visitor): void;
  /** How many dispatches each run goes through. */
  uncertain: number;
  /** Returns whether any random draw mattered. If none did, every other run would be the same. */
  run(draws: RunDraws, visit: Visitor): boolean;
  mostAttempts: number;
  /** Whether breakers and ceilings were worked out afresh. */
  sharesTime: boolean;
  /** Whether the traced dispatch depends on the others. */
  isCoupled: boolean;
}

export function drawsOf(seed: number, run: number, assume: RunDraws["assume"] = "likely"): RunDraws {
  return { run, key: mix(mix(seed, Math.floor(seed / 2 ** 32)), run), assume };
}

/** `dispatches` are oldest first. `traced` is one whose attempts are wanted. */
export function replayOf(
  model: Model,
  dispatches: readonly RecordedDispatch[],
  policy: Policy,
  traced?: RecordedDispatch,
): Replay {
  const plan = planOf(policy, model.recording);
  const cursorOf = (dispatch: RecordedDispatch) =>
    newCursor(dispatch, plan.changeFrom(dispatch.former), dispatch === traced);
  const alone = { model, shared: null, paceOf: null, gates: null };
  const certainty: ReplayContext = { ...alone, draws: null, mostAttempts: MAX_ATTEMPTS };

  const untouched: RecordedDispatch[] = [];
  const certain: Cursor[] = [];
  const paused: Cursor[] = [];
  for (const dispatch of dispatches) {
    if (dispatch !== traced && isUnaffected(dispatch, plan.policy)) {
      untouched.push(dispatch);
      continue;
    }
    const cursor = advance(cursorOf(dispatch), certainty);
    (cursor.phase === "done" ? certain : paused).push(cursor);
  }

  const changed = [...paused, ...certain.filter(hasChanged)].map(({ dispatch }) => dispatch);
  const coupling = couplingOf(model, dispatches, plan, changed);
  const { sharesTime, together } = coupling;
  const mostAttempts = Math.min(
    boundOn(paused, { ...certainty, draws: drawsOf(0, 0) }),
    boundUnderLimits(model, coupling),
  );
  const uncertain = paused.filter(({ dispatch }) => !together.has(dispatch));
  const counted = new Set(dispatches.filter((dispatch) => together.has(dispatch)));

  function run(draws: RunDraws, visit: Visitor): boolean {
    const context = { ...alone, draws, mostAttempts };
    let isRandom = false;
    const done = (cursor: Cursor) => {
      isRandom ||= cursor.isRandom;
      visit(cursor.dispatch, cursor.ending, cursor.steps);
    };
    for (const cursor of uncertain) done(advance(copyOf(cursor), context));
    advanceTogether(coupling, cursorOf, context, (cursor) => {
      isRandom ||= cursor.isRandom;
      if (counted.has(cursor.dispatch)) done(cursor);
    });
    return isRandom;
  }

  function eachCertain(visit: Visitor): void {
    for (const dispatch of untouched) if (!together.has(dispatch)) visit(dispatch, recordedEnding(dispatch), null);
    for (const { dispatch, ending, steps } of certain) if (!together.has(dispatch)) visit(dispatch, ending, steps);
  }

  const isCoupled = traced !== undefined && together.has(traced);
  return { eachCertain, uncertain: uncertain.length + together.size, run, mostAttempts, sharesTime, isCoupled };
}

/** A dispatch that succeeded at once, within any timeout and deadline, is the same under every policy. */
function isUnaffected({ attempts, firstLeg }: RecordedDispatch, policy: Policy): boolean {
  const [only] = attempts;
  if (attempts.length !== 1 || only?.result !== SUCCESS || only.leg !== firstLeg) return false;
  return only.heldMs + (only.latencyMs ?? Infinity) <= longestAttemptMs(policy);
}

function hasChanged({ dispatch, ending, onRecord }: Cursor): boolean {
  return !onRecord || ending.attempts !== dispatch.attempts.length || ending.stop !== dispatch.stop;
}

/** Takes one step. Returns false if the dispatch has ended, must ask its pace, or needs a draw and has none. */
function step(cursor: Cursor, context: ReplayContext): boolean {
  switch (cursor.phase) {
    case "begin":
      decideFirst(cursor, context);
      return true;
    case "hold":
      if (context.paceOf) return false;
      holdAsRecorded(cursor);
      return true;
    case "send":
      return send(cursor, context);
    case "decide":
      cursor.release?.(tokensUsedBy(cursor, context));
      context.shared?.settle(cursor.dispatch, cursor.leg, cursor.answer, cursor.nowMs);
      return decideNext(cursor, context);
    case "done":
      return false;
  }
}

/** What a pace in tokens learns from the attempt that has just ended. */
function tokensUsedBy({ answer: { result }, dispatch, leg }: Cursor, { model, draws }: ReplayContext) {
  if (result !== SUCCESS) return result.settlement === "failed" ? "refused" : null;
  // A recorded success with no usage would have had none under any policy.
  if (dispatch.outcome === "ok" || !draws) return costIn("tokens", dispatch.usage);
  return costIn("tokens", model.sizedLike(dispatch, leg, draws)?.usage ?? null);
}

/** Replays one dispatch until it ends, or needs a draw that the context does not have. */
function advance(cursor: Cursor, context: ReplayContext): Cursor {
  while (step(cursor, context));
  return cursor;
}

/** Replays dispatches on one clock, so that each meets the limits, pace, breakers and spend that the others left. */
function advanceTogether(
  { together, policy, sharesTime, isPaced, limited }: Coupling,
  cursorOf: (dispatch: RecordedDispatch) => Cursor,
  base: ReplayContext & { draws: RunDraws },
  onDone: (cursor: Cursor) => void,
): void {
  const clock = new Clock();
  const queues = new Map<Leg, PaceQueue>();
  const { pace } = policy;
  const paceOf = (leg: Leg) => pace && getOrCreate(queues, leg, () => new PaceQueue(pace, clock));
  const outside = { ...base, gates: new Map([...limited].map(([leg, limits]) => [leg, new Gate(limits, base.draws)])) };
  const inside = { ...outside, shared: sharesTime ? new SharedState(policy) : null, paceOf: isPaced ? paceOf : null };

  function start(cursor: Cursor, order: number, context: ReplayContext): void {
    function afterHold(release: Cursor["release"], isAdmitted: boolean): void {
      cursor.release = release;
      endHold(cursor, clock.nowMs, isAdmitted);
      proceed();
    }
    function proceed(): void {
      while (cursor.nowMs <= clock.nowMs && step(cursor, context));
      const queue = cursor.phase === "hold" ? context.paceOf?.(cursor.leg) : null;
      if (cursor.phase === "done") onDone(cursor);
      else if (cursor.nowMs > clock.nowMs) clock.at(cursor.nowMs, order, proceed);
      else if (queue) queue.enter(order, leavingTime(cursor), (release) => afterHold(release, release !== null));
      else afterHold(null, true);
    }
    clock.at(cursor.nowMs, order, proceed);
    clock.runUntil(cursor.nowMs);
  }

  let order = 0;
  for (const [dispatch, ownChange] of together) {
    if (ownChange) start(newCursor(dispatch, ownChange), order++, outside);
    else start(cursorOf(dispatch), order++, inside);
  }
  clock.runUntil(Infinity);
}

const BOUNDS = [MAX_ATTEMPTS, 300, 100];
const LOWEST_BOUND = 30;
const ATTEMPTS_IN_A_RUN = 300_000;
const PROBES = 100;

/**
 * The most attempts to allow one dispatch, so that even an endless policy finishes soon. It is estimated from a sample
 * of dispatches.
 */
function boundOn(cursors: readonly Cursor[], context: ReplayContext): number {
  if (cursors.length * MAX_ATTEMPTS <= ATTEMPTS_IN_A_RUN) return MAX_ATTEMPTS;
  const stride = Math.ceil(cursors.length / PROBES);
  const probes = cursors.filter((_, index) => index % stride === 0);
  const lengths = probes.map((cursor) => advance(copyOf(cursor), context).ending.attempts);
  // A policy that ends by itself within the lowest bound needs none, however many dispatches there are.
  const beyondLowest = (bound: number) =>
    sum(lengths.map((length) => Math.max(0, Math.min(length, bound) - LOWEST_BOUND)));
  return BOUNDS.find((bound) => stride * beyondLowest(bound) <= ATTEMPTS_IN_A_RUN) ?? LOWEST_BOUND;
}

/** The probes meet no rate limit, so each dispatch that one refused is taken to go on for as long as it may. */
function boundUnderLimits(model: Model, { limited, together }: Coupling): number {
  const refusals = sum(limited, ([leg, { record }]) =>
    model.hasGivenLimits(leg) ? together.size : record.refused.size,
  );
  return BOUNDS.find((bound) => refusals * bound <= 10 * ATTEMPTS_IN_A_RUN) ?? LOWEST_BOUND;
}
