import { type FindingRule, SEVERITIES } from "@/lib/contract/names";
import type { Finding } from "@/lib/contract/schemas/finding";
import { capTooShort } from "./cap-too-short";
import { hiddenRetries } from "./hidden-retries";
import { hopelessRetries } from "./hopeless-retries";
import { noJitter } from "./no-jitter";
import { prefixChurn } from "./prefix-churn";
import { rateLimited } from "./rate-limited";
import { retryAfterIgnored } from "./retry-after-ignored";
import { stackedRetries } from "./stacked-retries";
import type { CostedDispatch, Traffic } from "./traffic";
import { unpricedModel } from "./unpriced-model";

/** The rules that read whole dispatches. The others are judged from summaries alone. */
export type TrafficRule = Exclude<FindingRule, "outage" | "model_switch" | "spend_jump">;

export const RULES: Record<TrafficRule, (traffic: Traffic) => Finding[]> = {
  rate_limited: rateLimited,
  retry_after_ignored: retryAfterIgnored,
  hopeless_retries: hopelessRetries,
  stacked_retries: stackedRetries,
  no_jitter: noJitter,
  cap_too_short: capTooShort,
  unpriced_model: unpricedModel,
  prefix_churn: prefixChurn,
  hidden_retries: hiddenRetries,
};

/** One rule's findings. The dispatches may be in any order. */
export function findingsOf(rule: TrafficRule, { dispatches, unfiltered }: Traffic): Finding[] {
  return RULES[rule]({ dispatches: dispatches.toSorted(byStart), unfiltered: unfiltered.toSorted(byStart) });
}

function byStart(a: CostedDispatch, b: CostedDispatch): number {
  return a.startedAt - b.startedAt || Number(a.id > b.id) - Number(a.id < b.id);
}

/** Money has no part in the order, since an unknown cost cannot be compared with a known one. */
export function byImportance(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.dispatches - a.dispatches;
}
