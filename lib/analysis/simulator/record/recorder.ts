import { countOne, getOrCreate } from "@/lib/analysis/simulator/numbers";
import { isWithin } from "@/lib/analysis/simulator/policies";
import { keyOfText } from "@/lib/analysis/simulator/random";
import { durationsOf } from "@/lib/core/ledger/durations";
import { failureOf } from "@/lib/core/ledger/failure";
import { legKey, legOf } from "@/lib/core/ledger/leg";
import { wholePolicyOf } from "@/lib/core/ledger/stop";
import type { Leg } from "@/lib/core/ledger/words";
import { backoffMs, domainOf, faultOf, type PolicyInput, streamCauses } from "@/lib/core/retry";
import { inferRoutes } from "./routes";
import {
  type Answer,
  type AttemptEntry,
  type Entry,
  type FormerPolicy,
  type RecordedAttempt,
  type RecordedDispatch,
  type Recording,
  type Result,
  SUCCESS,
} from "./types";

/** A dispatch with no real time is set this far from all others, so that it says nothing about their moments. */
const ISOLATION_MS = 3_600_000;

/** Takes dispatches one at a time, in any order, and keeps only what a simulation needs of them. */
export function recorder() {
  const dispatches: RecordedDispatch[] = [];
  const legs = new Map<string, Leg>();
  const spellings = new Map<string, Leg>();
  const results = new Map<string, Result>();
  const traffic = new Map<Leg, number>();
  const formerPolicyOf = formerPolicies();

  function legFor(spelled: Leg): Leg {
    return getOrCreate(spellings, legKey(spelled), () => {
      const leg = legOf(spelled);
      return getOrCreate(legs, legKey(leg), () => leg);
    });
  }

  function resultOf(attempt: AttemptEntry): Result {
    if (attempt.settlement === "ok") return SUCCESS;
    const failure = { ...failureOf(attempt), retryAfterMs: null };
    // The retry core reads an error's text only for the causes of a broken stream.
    const causes = faultOf(failure) === "stream" ? streamCauses(attempt.error ?? "") : [];
    const key = JSON.stringify([attempt.settlement, { ...failure, message: causes }]);
    const message = causes.length > 0 ? attempt.error : null;
    return getOrCreate(results, key, () => ({ settlement: attempt.settlement, failure: { ...failure, message } }));
  }

  function attemptOf(attempt: AttemptEntry, first: AttemptEntry): RecordedAttempt {
    const reported = first.timeBasis === "reported" && attempt.timeBasis === "reported";
    return {
      result: resultOf(attempt),
      latencyMs: attempt.latencyMs,
      retryAfterMs: attempt.retryAfterMs,
      cost: attempt.cost,
      costIsWhole: attempt.costIsWhole,
      estimatedCost: attempt.estimatedCost,
      leg: legFor(attempt),
      reason: attempt.reason,
      atMs: attempt.startedAt,
      reportedOffsetMs:
        reported && attempt.startedAt >= first.startedAt
          ? attempt.startedAt - first.startedAt + (first.pacedMs ?? 0)
          : null,
      delayMs: attempt.delayMs,
      heldMs: attempt.pacedMs ?? 0,
      metDeadline: false,
      rateLimit: attempt.rateLimit ?? null,
      outputTokens: attempt.usage?.output ?? null,
    };
  }

  function add(dispatch: Entry, selected: boolean): void {
    const attempts = dispatch.attempts.map((attempt, _, [first = attempt]) => attemptOf(attempt, first));
    for (const { leg } of attempts) countOne(traffic, leg);
    const former = formerPolicyOf(dispatch, attempts);
    separateHolds(attempts);
    inferRequestedWaits(attempts, former);
    markDeadline(dispatch, attempts.at(-1), former);
    dispatches.push({
      id: dispatch.id,
      key: keyOfText(dispatch.id),
      sessionId: dispatch.sessionId,
      runtime: dispatch.runtime,
      purpose: dispatch.purpose,
      selected,
      startedAt: dispatch.startedAt,
      timed: dispatch.timeBasis !== "arrival",
      atMs: dispatch.startedAt,
      outcome: dispatch.outcome,
      stop: dispatch.stop,
      durationMs: durationsOf(dispatch.attempts).durationMs,
      former,
      deadlineAtMs: outsideDeadline(dispatch),
      attempts,
      retriesHidden: dispatch.retriesHidden,
      usage: dispatch.attempts.findLast((attempt) => attempt.usage)?.usage ?? null,
      estimate: dispatch.attempts.findLast((attempt) => attempt.usage)?.estimate ?? null,
      firstLeg: null,
      fallbacks: [],
      sessionModel: null,
    });
  }

  function finish(): Recording {
    dispatches.sort((a, b) => a.startedAt - b.startedAt || (a.id < b.id ? -1 : 1));
    isolateUntimed(dispatches);
    inferRoutes(dispatches, legFor);
    const busiest = [...traffic].toSorted((a, b) => b[1] - a[1] || (legKey(a[0]) < legKey(b[0]) ? -1 : 1));
    return { dispatches, legs: busiest.map(([leg]) => leg), legFor };
  }

  return { add, finish };
}

/** A recorded deadline that is just the policy's own `deadline_ms` must move when that setting does. */
function outsideDeadline({ deadlineAt, startedAt, policy, timeBasis }: Entry): number | null {
  if (deadlineAt === null || timeBasis === "arrival") return null;
  return policy?.deadline_ms === deadlineAt - startedAt ? null : deadlineAt;
}

/** A recorded wait includes the time for which a pace held the next attempt. */
function separateHolds(attempts: readonly RecordedAttempt[]): void {
  for (const [index, attempt] of attempts.entries()) {
    const previous = attempts[index - 1];
    if (!previous) continue;
    attempt.heldMs = Math.min(attempt.heldMs, previous.delayMs ?? 0);
    if (previous.delayMs !== null) previous.delayMs -= attempt.heldMs;
  }
}

function markDeadline({ stop, startedAt }: Entry, last: RecordedAttempt | undefined, { keys }: FormerPolicy): void {
  if (stop !== "deadline" || !last || last.latencyMs === null || keys.deadline_ms == null) return;
  last.metDeadline =
    isClientTimeout(last) && isWithin(last.atMs + last.latencyMs - startedAt, keys.deadline_ms, Infinity);
}

export function isClientTimeout({ result: { failure } }: Answer): boolean {
  return failure !== null && failure.status == null && faultOf(failure) === "timeout";
}

function isolateUntimed(dispatches: readonly RecordedDispatch[]): void {
  let atMs = (dispatches.at(-1)?.startedAt ?? 0) + 24 * ISOLATION_MS;
  for (const dispatch of dispatches.filter(({ timed }) => !timed)) {
    for (const attempt of dispatch.attempts) attempt.atMs += atMs - dispatch.startedAt;
    dispatch.atMs = atMs;
    atMs = Math.max(atMs, dispatch.attempts.at(-1)?.atMs ?? atMs) + ISOLATION_MS;
  }
}

/** Reads what each dispatch shows of its policy, and gives one object for each distinct answer. */
function formerPolicies() {
  const known = new Map<string, FormerPolicy>();

  function former(runtime: string | null, policy: PolicyInput | null): FormerPolicy {
    return getOrCreate(known, JSON.stringify([runtime, policy]), () => ({
      keys: policy ?? {},
      whole: wholePolicyOf({ policy, runtime }),
      declared: policy?.preset !== undefined,
    }));
  }

  return (dispatch: Entry, attempts: readonly RecordedAttempt[]): FormerPolicy => {
    const stated = former(dispatch.runtime, dispatch.policy);
    const assumed = stated.whole?.max_retries;
    if (stated.declared || stated.keys.max_retries !== undefined || assumed == null) return stated;

    // A runtime's default limit is only a guess, and gives way to what the attempts prove.
    const retries = retriesOnEachLeg(attempts);
    const ranOut = dispatch.stop === "max_retries" && dispatch.stopBasis === "reported";
    const proven = ranOut ? Math.max(0, ...retries) : Math.max(assumed, ...retries);
    return proven === assumed ? stated : former(dispatch.runtime, { ...dispatch.policy, max_retries: proven });
  };
}

/**
 * Vakyartha records the wait that it took, and not that the provider asked for it. A wait that the backoff cannot
 * have drawn was asked for, if it follows a rate limit or is in whole seconds, as a Retry-After header is.
 */
function inferRequestedWaits(attempts: readonly RecordedAttempt[], { whole }: FormerPolicy): void {
  if (!whole || whole.retry_after.mode === "ignore" || attempts.length < 2) return;
  for (const [index, retries] of retriesOnEachLeg(attempts).entries()) {
    const failed = attempts[index - 1];
    if (retries === 0 || !failed?.result.failure || failed.retryAfterMs !== null || !failed.delayMs) continue;
    const domain = domainOf(failed.result.failure);
    const mayHaveAsked = domain === "account" || (domain === "provider" && failed.delayMs % 1000 === 0);
    const [lowMs, highMs] = [backoffMs(whole.backoff, retries - 1, 0), backoffMs(whole.backoff, retries - 1, 1)];
    if (mayHaveAsked && !isWithin(failed.delayMs, lowMs, highMs)) failed.retryAfterMs = failed.delayMs;
  }
}

function retriesOnEachLeg(attempts: readonly RecordedAttempt[]): number[] {
  let retries = 0;
  return attempts.map((attempt, index) => {
    retries = isRetryOf(attempts[index - 1], attempt) ? retries + 1 : 0;
    return retries;
  });
}

/** Whether an attempt stayed on the previous one's leg and pass. */
export function isRetryOf(previous: RecordedAttempt | undefined, attempt: RecordedAttempt): boolean {
  return previous?.leg === attempt.leg && (attempt.reason === "retry" || attempt.reason === "unknown");
}

/** The wait between two attempts, as it was recorded or as their reported times imply. */
export function waitBetween({ delayMs, latencyMs, reportedOffsetMs: fromMs }: RecordedAttempt, next: RecordedAttempt) {
  if (delayMs !== null || latencyMs === null || fromMs === null || next.reportedOffsetMs === null) return delayMs;
  return Math.max(0, next.reportedOffsetMs - fromMs - latencyMs);
}
