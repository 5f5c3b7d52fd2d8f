import { greatest, group, least, max, quantile, range } from "d3-array";
import { commonest, countOne } from "@/lib/analysis/simulator/numbers";
import { isWithin, withKeys } from "@/lib/analysis/simulator/policies";
import {
  applyRetryAfter,
  backoffMs,
  type Failure,
  faultOf,
  isErrorStatus,
  isNetworkFault,
  type Policy,
  type PolicyInput,
  type PresetName,
  refusalOf,
  resolvePolicy,
} from "@/lib/core/retry";
import { isRetryOf, waitBetween } from "./recorder";
import type { RecordedDispatch } from "./types";

/** The presets that a record may be put down to. Of those that fit equally well, the first is taken. */
const LIKELY: PresetName[] = ["openai-6", "openai-7", "openai-python", "vercel-ai", "litellm", "roder", "murmur"];
/** A preset's backoff is kept if it could have drawn this share of the waits. */
const FITS = 0.9;
/** A wait that was measured can be far too long, as when a process was suspended, so the extremes are left out. */
const TRIM = 0.02;
/** The stops that say nothing about the number of retries or about what is retried. */
const CUT_SHORT = ["deadline", "cancelled", "spend_ceiling", "attempt_ceiling", "circuit_open"];

/** What a client did after one failed attempt. */
interface Choice {
  /** There is one object for each kind of failure. */
  failure: Failure;
  /** The retries already made on this leg. */
  retries: number;
  retried: boolean;
  askedMs: number | null;
  waitMs: number | null;
}

type Wait = Choice & { waitMs: number };

/**
 * The policy that best explains these dispatches' retries: the nearest preset, with the keys changed that the record
 * contradicts. Null if no attempt failed, since every policy would then have done the same.
 */
export function inferPolicy(dispatches: readonly RecordedDispatch[]): Policy | null {
  const choices = dispatches.flatMap(choicesIn);
  if (choices.length === 0) return null;
  const max_retries = retriesAllowed(choices);
  const free = choices.filter(({ retries }) => retries < max_retries);
  const presets = LIKELY.map((preset) => resolvePolicy({ preset, max_retries }));
  let policy = greatest(presets, (preset) => free.filter((choice) => explains(preset, choice)).length) as Policy;
  for (const keysFor of [retryAfterKeys, retryOnKeys, backoffKeys]) policy = withKeys(policy, keysFor(policy, free));

  const stated = new Map<PolicyInput, number>();
  for (const { former } of dispatches) countOne(stated, former.keys);
  // A ladder belongs to one kind of dispatch, and a simulation keeps each one's own.
  return withKeys(policy, { ...commonest(stated), ladder: null });
}

function choicesIn({ attempts, outcome, stop }: RecordedDispatch): Choice[] {
  let retries = 0;
  return attempts.flatMap((attempt, index) => {
    retries = isRetryOf(attempts[index - 1], attempt) ? retries + 1 : 0;
    const [{ failure }, next] = [attempt.result, attempts[index + 1]];
    if (!failure || failure.cancelled) return [];
    if (!next && (outcome !== "failed" || CUT_SHORT.includes(stop ?? ""))) return [];
    const retried = next !== undefined && isRetryOf(attempt, next);
    return {
      failure,
      retries,
      retried,
      askedMs: attempt.retryAfterMs,
      waitMs: retried ? waitBetween(attempt, next) : null,
    };
  });
}

/** The number of retries that the fewest choices contradict, among failures of the kinds that were ever retried. */
function retriesAllowed(choices: readonly Choice[]): number {
  const retryable = new Set(choices.filter(({ retried }) => retried).map(({ failure }) => failure));
  const longestMs = max(choices, ({ retried, askedMs }) => (retried ? askedMs : null)) ?? Infinity;
  const telling = choices.filter(({ failure, askedMs }) => retryable.has(failure) && !(askedMs && askedMs > longestMs));
  const limits = new Set([0, ...telling.map(({ retries, retried }) => retries + Number(retried))]);
  const contradictions = (limit: number) =>
    telling.filter(({ retries, retried }) => retried !== retries < limit).length;
  return least(limits, contradictions) as number;
}

function explains(policy: Policy, { failure, retries, retried, askedMs, waitMs }: Choice): boolean {
  const waitAt = (draw: number) =>
    applyRetryAfter(policy.retry_after, askedMs, backoffMs(policy.backoff, retries, draw));
  const [lowMs, highMs] = [waitAt(0), waitAt(1)];
  if (lowMs === "stop" || highMs === "stop" || refusalOf(policy.retry_on, failure)) return !retried;
  return retried && (waitMs === null || isWithin(waitMs, lowMs, highMs));
}

function isMost<Item>(items: readonly Item[], test: (item: Item) => boolean): boolean {
  return items.filter(test).length > items.length / 2;
}

function waitsIn(choices: readonly Choice[]): Wait[] {
  return choices.filter((choice): choice is Wait => choice.waitMs !== null);
}

function retryAfterKeys(policy: Policy, choices: readonly Choice[]): PolicyInput {
  const asked = choices.filter(({ askedMs }) => askedMs);
  const waits = waitsIn(asked);
  if (waits.length === 0) return {};
  const isObeyed = ({ askedMs, waitMs }: Wait) => isWithin(waitMs, Number(askedMs), Number(askedMs));
  if (!isMost(waits, isObeyed)) {
    const isLonger = waits.every(({ askedMs, waitMs }) => isWithin(waitMs, Number(askedMs), Infinity));
    return { retry_after: isLonger ? { mode: "longer", max_ms: null } : { mode: "ignore" } };
  }
  const longestMs = max(waits.filter(isObeyed), ({ askedMs }) => askedMs) as number;
  const longer = asked.filter(({ askedMs }) => Number(askedMs) > longestMs);
  const stopped = longer.filter(({ retried }) => !retried);
  const { mode, max_ms } = policy.retry_after;
  const fits = mode === "obey" && longestMs <= (max_ms ?? Infinity);
  if (fits && longer.every((choice) => explains(policy, choice))) return {};
  if (longer.length === 0) return { retry_after: { mode: "obey", max_ms: null } };
  const over_max = stopped.length > longer.length / 2 ? "stop" : "backoff";
  return { retry_after: { mode: "obey", max_ms: longestMs, over_max } };
}

function retryOnKeys({ retry_on: rule, retry_after }: Policy, choices: readonly Choice[]): PolicyInput {
  const [statuses, except, network] = [new Set(rule.statuses), new Set(rule.except), new Set(rule.network)];
  let { stream, empty_body } = rule;
  const allowed = choices.filter(({ askedMs }) => applyRetryAfter(retry_after, askedMs, 0) !== "stop");
  const unhinted = allowed.filter(({ failure }) => !rule.hint || failure.hint == null);
  for (const [kind, alike] of group(unhinted, ({ failure }) => kindOf(failure))) {
    const retried = isMost(alike, (choice) => choice.retried);
    if (isMost(alike, ({ failure }) => (refusalOf(rule, failure) === null) === retried)) continue;
    if (typeof kind === "number") {
      (retried ? statuses : except).add(kind);
      (retried ? except : statuses).delete(kind);
    } else if (isNetworkFault(kind)) network[retried ? "add" : "delete"](kind);
    else if (kind === "stream") stream = retried;
    else if (kind === "empty_body") empty_body = retried;
  }
  return { retry_on: { statuses: [...statuses], except: [...except], network: [...network], stream, empty_body } };
}

/** What the retry core judges a failure by. */
function kindOf(failure: Failure) {
  const fault = faultOf(failure);
  const isOfTransport = isNetworkFault(fault) || fault === "stream" || fault === "empty_body";
  return isErrorStatus(failure.status) && !isOfTransport ? failure.status : fault;
}

function backoffKeys(policy: Policy, choices: readonly Choice[]): PolicyInput {
  const waits = waitsIn(choices).filter(({ askedMs }) => askedMs === null || policy.retry_after.mode === "ignore");
  if (waits.filter((wait) => explains(policy, wait)).length >= FITS * waits.length) return {};

  // The top of each retry's range shows the schedule, whatever the jitter below it.
  const byRetry = group(waits, ({ retries }) => retries);
  const tops = range(byRetry.size).map((retry) => quantile(byRetry.get(retry) ?? [], 1 - TRIM, (wait) => wait.waitMs));
  const [firstMs = policy.backoff.initial_ms, secondMs] = tops;
  const factor = firstMs && secondMs ? Math.max(1, Math.round((2 * secondMs) / firstMs) / 2) : policy.backoff.factor;
  const initial_ms = Number(firstMs.toPrecision(2));
  const longestMs = Number((max(tops, (ms) => ms) ?? firstMs).toPrecision(2));
  const levelsOff = longestMs < 0.6 * initial_ms * factor ** (tops.length - 1);
  const backoff = {
    ...policy.backoff,
    initial_ms,
    factor,
    max_ms: levelsOff ? longestMs : null,
    jitter: [1, 1] as const,
  };
  const lowest = quantile(waits, TRIM, ({ waitMs, retries }) => waitMs / backoffMs(backoff, retries, 1)) ?? 1;
  return { backoff: { ...backoff, jitter: [Math.min(1, Math.floor(lowest * 20 + 0.2) / 20), 1] } };
}
