import { formatDuration } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { backoffMs, PRESETS } from "@/lib/core/retry";
import { type Case, counted, findingOf, UNKNOWN_SPEND } from "./finding";
import { type CostedDispatch, declaredPolicyOf, groupsOf, isSome, type Some, type Traffic } from "./traffic";

const STATED_COUNT = /\b(?:after (\d+) (attempts|tries|retries)|retried:? (\d+) times)\b/i;

/** A provider sends these before it does any work, and every SDK retries them. */
const QUICK_REFUSALS = [429, 503, 529];
const SDK = PRESETS["openai-6"];
/** The least that the OpenAI and Anthropic SDKs wait over their two default retries. */
const SDK_WAITS_MS = backoffMs(SDK.backoff, 0, 0) + backoffMs(SDK.backoff, 1, 0);
const UNSEEN_COST = { note: "An attempt that was not recorded cannot be priced.", spend: UNKNOWN_SPEND };
const FEWEST_REFUSALS = 5;
const SHARE_SLOW = 0.9;

export function hiddenRetries({ dispatches, unfiltered }: Traffic): Finding[] {
  const retrying = new Set(unfiltered.filter(({ attempts }) => attempts.length > 1).map(({ runtime }) => runtime));
  const candidates = dispatches.filter(({ outcome, retriesHidden }) => outcome === "failed" || retriesHidden);
  return groupsOf(candidates, ({ runtime }) => runtime).flatMap((ofRuntime) => {
    const declaredHidden = ofRuntime.filter(({ retriesHidden }) => retriesHidden).map(toCase);
    if (isSome(declaredHidden)) return [reportDeclared(declaredHidden)];

    const admitted = ofRuntime.filter((dispatch) => attemptsMade(dispatch) > dispatch.attempts.length).map(toCase);
    if (isSome(admitted)) return [report(admitted, admission(admitted[0].dispatch))];

    const slow = retrying.has(ofRuntime[0].runtime) ? [] : slowRefusals(ofRuntime).map(toCase);
    const sign = `no retry is ever recorded, yet each refusal took over ${formatDuration(SDK_WAITS_MS)}, as an SDK's own backoff would`;
    return isSome(slow) ? [report(slow, sign)] : [];
  });
}

/** The fewest attempts that the dispatch's reported stop and last error imply. */
function attemptsMade(dispatch: CostedDispatch): number {
  const [, count, unit, retried] = dispatch.attempts.at(-1)?.error?.match(STATED_COUNT) ?? [];
  const countsRetries = retried !== undefined || unit?.toLowerCase() === "retries";
  const stated = Number(count ?? retried ?? 0) + (countsRetries ? 1 : 0);
  if (dispatch.stop !== "max_retries" || dispatch.stopBasis !== "reported") return stated;

  // With endurance, this stop also names passes that ran out on a failure that is not retried on its leg.
  const { max_retries: retries, endurance } = declaredPolicyOf(dispatch);
  return retries == null || endurance ? stated : Math.max(stated, retries + 1);
}

function slowRefusals(dispatches: readonly CostedDispatch[]): CostedDispatch[] {
  const refusals = dispatches.flatMap((dispatch) => {
    const [attempt] = dispatch.attempts;
    const isRefusal = attempt?.status != null && QUICK_REFUSALS.includes(attempt.status);
    return isRefusal && attempt.latencyMs !== null ? [{ dispatch, latencyMs: attempt.latencyMs }] : [];
  });
  const slow = refusals.filter(({ latencyMs }) => latencyMs >= SDK_WAITS_MS);
  return slow.length >= Math.max(FEWEST_REFUSALS, SHARE_SLOW * refusals.length)
    ? slow.map(({ dispatch }) => dispatch)
    : [];
}

function admission(dispatch: CostedDispatch): string {
  return `one gave up after ${attemptsMade(dispatch)} attempts and recorded ${dispatch.attempts.length}`;
}

function toCase(dispatch: CostedDispatch): Case {
  return { dispatch };
}

/** The source itself says that it cannot show retries. */
function reportDeclared(cases: Some<Case>): Finding {
  const isRoder = cases[0].dispatch.runtime === "roder";
  const why = isRoder
    ? "Roder throws a call's retry records away when it ends with no answer"
    : "what was recorded covers a whole call to the SDK, and not each request that it made";
  return findingOf(cases, {
    rule: "hidden_retries",
    severity: "medium",
    subject: [cases[0].dispatch.runtime],
    sentence: `Retries cannot be seen in ${counted(cases)}: ${why}.`,
    fix: isRoder
      ? "Record Roder's requests at a gateway in front of the provider. Until then, read its attempts and failure rates as lower bounds."
      : "Add HTTP client instrumentation, such as @opentelemetry/instrumentation-undici, so that each request has a span; for Murmur, send trace.jsonl. Until then, attempts and failure rates are lower bounds.",
    cost: UNSEEN_COST,
  });
}

function report(cases: Some<Case>, sign: string): Finding {
  return findingOf(cases, {
    rule: "hidden_retries",
    severity: "medium",
    subject: [cases[0].dispatch.runtime],
    sentence: `Retries seem to be missing from the record of ${counted(cases)}: ${sign}.`,
    fix: "Record each HTTP request, not each call to the SDK, or set the SDK's retries to 0 and retry where it is recorded. Until then, attempts and failure rates are lower bounds.",
    cost: UNSEEN_COST,
  });
}
