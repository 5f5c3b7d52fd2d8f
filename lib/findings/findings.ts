import { type Finding, type FindingRule, SEVERITIES } from "@/lib/wire/finding";
import { capTooShort } from "./rules/cap-too-short";
import { hiddenRetries } from "./rules/hidden-retries";
import { hopelessRetries } from "./rules/hopeless-retries";
import { modelSwitch } from "./rules/model-switch";
import { noJitter } from "./rules/no-jitter";
import { outage } from "./rules/outage";
import { prefixChurn } from "./rules/prefix-churn";
import { retryAfterIgnored } from "./rules/retry-after-ignored";
import { stackedRetries } from "./rules/stacked-retries";
import { unpricedModel } from "./rules/unpriced-model";
import type { CostedDispatch, Traffic } from "./traffic";

const RULES: Record<FindingRule, (traffic: Traffic) => Finding[]> = {
  outage,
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

/** What every rule finds, most important first. The dispatches may come in any order. */
export function findingsIn(dispatches: readonly CostedDispatch[], backdrop = dispatches): Finding[] {
  const traffic = { dispatches: dispatches.toSorted(byStart), backdrop: backdrop.toSorted(byStart) };
  return Object.values(RULES)
    .flatMap((rule) => rule(traffic))
    .sort(byImportance);
}

function byStart(a: CostedDispatch, b: CostedDispatch): number {
  return a.startedAt - b.startedAt || Number(a.id > b.id) - Number(a.id < b.id);
}

/** Money has no part in the order, since an unknown cost cannot be compared with a known one. */
function byImportance(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.dispatches - a.dispatches;
}
