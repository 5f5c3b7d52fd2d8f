import type { AsyncLocalStorage } from "node:async_hooks";
import { diagnose } from "@/lib/ledger/failure";
import { legOf } from "@/lib/ledger/leg";
import {
  barrier,
  begin,
  decide,
  type Failure,
  type Leg,
  type Moment,
  type Policy,
  parsePolicyInput,
  resolvePolicy,
  type Stop,
  sameLeg,
} from "@/lib/retry";
import { eventRecord } from "../event";
import { inherit } from "../labels";
import type { Attempt } from "../record/attempt";
import { Dispatch } from "../record/dispatch";
import { Scope, type Watcher } from "../record/scope";
import type { Report } from "../report";
import type { Outbox } from "../send/outbox";
import type { Server } from "../send/server";
import { StoppedError } from "../stopped-error";
import { pause } from "../timers";
import type { PolicyJson, RunLeg, RunOptions } from "../types";
import type { Circuits } from "./circuits";
import { spentIn } from "./spend";
import { Trial } from "./trial";

/** A wait is recorded as the policy drew it, which the simulator can then replay, unless it ran this much longer. */
const OVERRUN_MS = 100;

/** What a client's runs share. */
interface Runtime {
  server: Server;
  outbox: Outbox;
  report: Report;
  circuits: Circuits;
  scopes: AsyncLocalStorage<Watcher>;
  current(): Watcher;
}

export async function run<Result>(
  runtime: Runtime,
  given: PolicyJson,
  options: RunOptions,
  call: (leg: RunLeg) => Result,
): Promise<Awaited<Result>> {
  const { outbox, circuits, scopes } = runtime;
  const { signal } = options;
  const input = parsePolicyInput(given);
  const first = { provider: options.provider, model: options.model };
  const policy = withLadder(resolvePolicy(input), first, options.fallbacks);

  const outer = runtime.current();
  if (outer instanceof Trial) outer.delegate();
  const labels = { ...inherit(outer.labels, options), policy: undefined };
  const scope = new Scope({ ...labels, policy: { ...input, preset: policy.preset } }, outbox);
  const afterwards = new Scope(labels, outbox, "returned");

  const ceiling = policy.session_ceiling_usd;
  const usedUsd = ceiling === null ? undefined : (options.spentUsd ?? (await spentIn(labels.session, runtime)));
  const moment = (): Moment => ({
    nowMs: Date.now(),
    cancelled: signal?.aborted,
    isOpen: policy.breaker ? circuits.isOpen : undefined,
    // What an attempt will cost is not known beforehand, so a ceiling stops a session that has reached it.
    spend: usedUsd === undefined ? undefined : { usedUsd, requestedUsd: 0 },
  });
  const learn = (leg: Leg, failure: Failure | null) => policy.breaker && circuits.record(policy.breaker, leg, failure);

  let made = 0;
  let cause: unknown;
  function stopped(stop: Stop): unknown {
    scope.stop(stop);
    if (made === 0) outbox.add(() => new Dispatch(scope.labels, first).receipt({ stop }));
    if (stop === "spend_ceiling" && ceiling !== null) {
      outbox.add(() => eventRecord(stop, { ceiling, used: usedUsd, unit: "usd" }, labels));
    }
    return stop === "cancelled" ? signal?.reason : new StoppedError(stop, made, made > 0 ? { cause } : undefined);
  }

  let decision = begin(policy, { leg: first }, moment());
  while (decision.action === "attempt") {
    const { state, reason } = decision;
    const leg = named(decision.leg, first);
    const trial: Trial = new Trial({
      ...{ policy, leg, reason, signal, scope, afterwards, deadlineAtMs: state.deadlineAtMs },
      onEnd(attempt) {
        const failure = failureOf(attempt);
        learn(leg, failure);
        // The caller has part of this stream, so it cannot be asked for again.
        if (failure) scope.stop(failure.cancelled ? "cancelled" : lateStop(trial));
      },
    });
    made += 1;
    const verdict = await scopes.run(trial, () => trial.perform(call));
    if ("outcome" in verdict) {
      // With no failure, only a cancelled attempt can be waiting.
      scope.stop("cancelled");
      if ("error" in verdict.outcome) throw verdict.outcome.error;
      return verdict.outcome.value;
    }

    const { failed } = verdict;
    const failure = failureOf(failed) ?? {};
    cause = verdict.cause;
    learn(leg, failure);
    if (trial.metDeadline) throw stopped("deadline");
    decision = decide(policy, state, failure, moment(), Math.random());
    if (decision.action === "stop") break;

    const sinceFailure = () => performance.now() - (failed.endedTickMs ?? performance.now());
    await pause(decision.delayMs - sinceFailure(), signal);
    const barred = barrier(policy, decision.state, moment());
    const asDrawn = !barred && sinceFailure() - decision.delayMs < OVERRUN_MS;
    failed.delayMs = asDrawn ? decision.delayMs : Math.round(sinceFailure());
    if (barred) throw stopped(barred);
  }
  throw stopped(decision.stop);
}

function lateStop(trial: Trial): Stop {
  return trial.metDeadline ? "deadline" : "not_retryable";
}

/** The simulator spells a model without its date, and that is the same leg as the first one with it. */
function withLadder(policy: Policy, first: Omit<RunLeg, "signal">, fallbacks: readonly Leg[] = []): Policy {
  const ladder = (policy.ladder ?? fallbacks).map((leg) => named(leg, first));
  return { ...policy, ladder: ladder.filter((leg) => !sameLeg(leg, legOf(first))) };
}

/** What a leg leaves null is as in the first. */
function named(leg: Leg, first: Omit<RunLeg, "signal">): Omit<RunLeg, "signal"> {
  return { provider: leg.provider ?? first.provider, model: leg.model ?? first.model };
}

/** An attempt as the server will judge it, so that a run decides as its simulation does. Null for a success. */
function failureOf({ ending }: Attempt): Failure | null {
  if (!ending || ending.settlement === "ok") return null;
  const { status = null, domain = null, fault = null, error = null } = ending;
  return {
    status,
    ...diagnose({ status, domain, fault, error }),
    hint: ending.transient,
    retryAfterMs: ending.retryAfterMs,
    message: error,
    cancelled: ending.settlement === "cancelled",
  };
}
