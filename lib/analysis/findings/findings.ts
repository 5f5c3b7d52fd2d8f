import { type FindingRule, SEVERITIES } from "@/lib/contract/names";
import type { Finding } from "@/lib/contract/schemas/finding";
import { capTooShort } from "./cap-too-short";
import { hiddenRetries } from "./hidden-retries";
import { hopelessRetries } from "./hopeless-retries";
import { modelSwitch } from "./model-switch";
import { noJitter } from "./no-jitter";
import { outage } from "./outage";
import { prefixChurn } from "./prefix-churn";
import { rateLimited } from "./rate-limited";
import { retryAfterIgnored } from "./retry-after-ignored";
import { stackedRetries } from "./stacked-retries";
import type { CostedDispatch, Traffic } from "./traffic";
import { unpricedModel } from "./unpriced-model";

/** A jump in spend is judged from sums, and not from dispatches. */
const RULES: Record<Exclude<FindingRule, "spend_jump">, (traffic: Traffic) => Finding[]> = {
  outage,
  rate_limited: rateLimited,
  retry_after_ignored: retryAfterIgnored,
  hopeless_retries: hopelessRetries,
  stacked_retries: stackedRetries,
  no_jitter: noJitter,
  cap_too_short: capTooShort,
  unpriced_model: unpricedModel,
  prefix_churn: prefixChurn,
  model_switch: modelSwitch,
  hidden_retries: hiddenRetries,
};

/**
 * Yields each rule's findings in turn, so that the caller can do other work in between. The dispatches may be in any
 * order.
 */
export function* ruleByRule(
  dispatches: readonly CostedDispatch[],
  unfiltered: readonly CostedDispatch[],
): Generator<Finding[]> {
  const traffic = { dispatches: dispatches.toSorted(byStart), unfiltered: unfiltered.toSorted(byStart) };
  for (const rule of Object.values(RULES)) yield rule(traffic);
}

function byStart(a: CostedDispatch, b: CostedDispatch): number {
  return a.startedAt - b.startedAt || Number(a.id > b.id) - Number(a.id < b.id);
}

/** Money has no part in the order, since an unknown cost cannot be compared with a known one. */
export function byImportance(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.dispatches - a.dispatches;
}
