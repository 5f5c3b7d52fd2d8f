export type * from "./schemas/finding";

export const FINDING_RULES = [
  "outage",
  "retry_after_ignored",
  "hopeless_retries",
  "stacked_retries",
  "no_jitter",
  "cap_too_short",
  "unpriced_model",
  "prefix_churn",
  "model_switch",
  "hidden_retries",
] as const;
export type FindingRule = (typeof FINDING_RULES)[number];

export const SEVERITIES = ["high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];
