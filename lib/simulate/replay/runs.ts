import { MAX_ATTEMPTS } from "@/lib/ledger/dispatch";
import { domainOf, type Policy } from "@/lib/retry";
import type { Luck } from "../health/leg-health";
import type { Model } from "../model";
import { clamp } from "../numbers";
import { isSame } from "../policies";
import { mix } from "../random";
import { type RecordedDispatch, SUCCESS } from "../record/types";
import { advance, advanceTogether } from "./advance";
import { type Ending, recordedEnding } from "./ending";
import { type Plan, planOf } from "./plan";
import { SharedState } from "./shared-state";
import { copyOf, newWalk, type Setting, type Step, type Walk } from "./walk";

export type Visitor = (dispatch: RecordedDispatch, ending: Ending, steps: Step[] | null) => void;

/** A policy's replay, split into the part that is the same in every run and the part that luck decides. */
export interface Replay {
  eachCertain(visit: Visitor): void;
  /** How many dispatches each run goes through. With none, the replay is exact. */
  uncertain: number;
  run(luck: Luck, visit: Visitor): void;
  mostAttempts: number;
  /** Whether breakers and ceilings were worked out afresh. */
  sharesTime: boolean;
}

/** One run makes at most about this many attempts beyond the record, however endless the policy. */
const ATTEMPTS_IN_A_RUN = 1_000_000;
const LEAST_BOUND = 30;

export function luckOf(seed: number, run: number, lean: Luck["lean"] = "likely"): Luck {
  return { run, key: mix(mix(seed, Math.floor(seed / 2 ** 32)), run), lean };
}

/** `dispatches` are oldest first. `traced` is one whose attempts are wanted. */
export function replayOf(
  model: Model,
  dispatches: readonly RecordedDispatch[],
  policy: Policy,
  traced?: RecordedDispatch,
): Replay {
  const plan = planOf(policy, model.recording);
  const walkOf = (dispatch: RecordedDispatch) =>
    newWalk(dispatch, plan.changeFrom(dispatch.former), dispatch === traced);
  const certainty: Setting = { model, luck: null, shared: null, mostAttempts: MAX_ATTEMPTS };

  const untouched: RecordedDispatch[] = [];
  const certain: Walk[] = [];
  const uncertain: Walk[] = [];
  for (const dispatch of dispatches) {
    if (dispatch !== traced && isOutOfReach(dispatch, plan.policy)) {
      untouched.push(dispatch);
      continue;
    }
    const walk = advance(walkOf(dispatch), certainty);
    (walk.phase === "done" ? certain : uncertain).push(walk);
  }

  const mostAttempts = clamp(Math.floor(ATTEMPTS_IN_A_RUN / (uncertain.length + 1)), LEAST_BOUND, MAX_ATTEMPTS);
  const report = (visit: Visitor) => (walk: Walk) => visit(walk.dispatch, walk.ending, walk.steps);
  const anyChanged = uncertain.length > 0 || certain.some(hasChanged);

  if (needsSharedTime(dispatches, plan, anyChanged)) {
    const inClockOrder = dispatches.toSorted((a, b) => a.atMs - b.atMs);
    const run = (luck: Luck, visit: Visitor) => {
      const setting = { model, luck, shared: new SharedState(plan.policy), mostAttempts };
      advanceTogether(mapLazily(inClockOrder, walkOf), setting, report(visit));
    };
    return { eachCertain: () => {}, uncertain: dispatches.length, run, mostAttempts, sharesTime: true };
  }

  return {
    eachCertain(visit) {
      for (const dispatch of untouched) visit(dispatch, recordedEnding(dispatch), null);
      certain.forEach(report(visit));
    },
    uncertain: uncertain.length,
    run(luck, visit) {
      const setting = { ...certainty, luck, mostAttempts };
      const done = report(visit);
      for (const walk of uncertain) done(advance(copyOf(walk), setting));
    },
    mostAttempts,
    sharesTime: false,
  };
}

function* mapLazily<From, To>(items: readonly From[], map: (item: From) => To): Generator<To> {
  for (const item of items) yield map(item);
}

/** A dispatch that succeeded at once, within any timeout, is the same under every policy. */
function isOutOfReach({ attempts, firstLeg }: RecordedDispatch, { attempt_timeout_ms: limitMs }: Policy): boolean {
  const [only] = attempts;
  if (attempts.length !== 1 || only?.result !== SUCCESS || only.leg !== firstLeg) return false;
  return limitMs === null || (only.latencyMs !== null && only.latencyMs <= limitMs);
}

function hasChanged({ dispatch, ending, onRecord }: Walk): boolean {
  return !onRecord || ending.attempts !== dispatch.attempts.length;
}

/** Breakers and ceilings stand as recorded while they, and all that feeds them, are unchanged. */
function needsSharedTime(dispatches: readonly RecordedDispatch[], plan: Plan, anyChanged: boolean): boolean {
  const { policy } = plan;
  const changes = [...new Set(dispatches.map(({ former }) => former))].map(plan.changeFrom);
  const matters = (key: "breaker" | "session_ceiling_usd") =>
    changes.some(({ former }) => !isSame(former[key], policy[key]) || (policy[key] !== null && anyChanged));
  if (matters("session_ceiling_usd")) return true;
  if (!matters("breaker")) return false;

  const breakers = [policy, ...changes.map(({ former }) => former)].map(({ breaker }) => breaker);
  const counted = new Set(breakers.flatMap((breaker) => breaker?.domains ?? []));
  const limitMs = counted.has("deadline") ? (policy.attempt_timeout_ms ?? Infinity) : Infinity;
  const couldTrip = ({ attempts, stop, firstLeg }: RecordedDispatch) =>
    stop === "circuit_open" ||
    (attempts[0] && attempts[0].leg !== firstLeg) ||
    attempts.some(
      ({ result: { failure }, latencyMs }) => (failure && counted.has(domainOf(failure))) || (latencyMs ?? 0) > limitMs,
    );
  return dispatches.some(couldTrip);
}
