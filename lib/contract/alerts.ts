// What an alert's rule can say, and the words that the screens and the notices have for it.

import { formatCount, formatDuration, formatPercent, formatUsd, type Rounding } from "@/lib/base/numbers";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/base/units";
import { legName } from "@/lib/core/ledger/leg";
import { type FilterInput, TAG_PREFIX } from "./filter";
import type { FindingRule } from "./names";

export const ALERT_LIMITS = { rules: 100, webhooks: 5, firingAtOnce: 20, history: 1000 };

interface Metric {
  label: string;
  format(value: number, rounding?: Rounding): string;
  /** Narrows the rule's filter to the dispatches that the figure counts. */
  behind?: FilterInput;
}

const FIGURES = {
  failure_rate: { label: "Failure rate of dispatches", format: formatPercent, behind: { outcome: ["failed"] } },
  attempt_failure_rate: {
    label: "Failure rate of attempts",
    format: formatPercent,
    behind: { settlement: ["failed", "unknown"] },
  },
  spend_usd: { label: "Spend", format: formatUsd },
  spend_growth: { label: "Spend against last week's peak", format: (times: number) => `${times.toFixed(1)}×` },
  p95_ms: { label: "p95 latency of answers", format: formatDuration, behind: { settlement: ["ok"] } },
  dispatches: { label: "Number of dispatches", format: formatCount },
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof FIGURES;
export const METRICS: Record<MetricName, Metric> = FIGURES;
export const METRIC_NAMES = Object.keys(FIGURES) as [MetricName, ...MetricName[]];

/** It has one of `above` and `below`. */
export interface Threshold {
  metric: MetricName;
  above?: number;
  below?: number;
  over: string;
  tz?: string;
  per?: string;
  min_dispatches?: number;
}

export interface OnFinding {
  finding: FindingRule;
  over?: string;
}

export type When = Threshold | OnFinding;

/** The value of `per` that is judged, under the filter's names. It is empty for a rule without `per`. */
export type Subject = Record<string, string | null>;

const UNITS_MS: Record<string, number> = { s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

/** NaN for a text that is no duration such as `5m`. */
export function durationOf(over: string): number {
  const [, count, unit = ""] = /^(\d+)([smhd])$/.exec(over) ?? [];
  return Number(count) * (UNITS_MS[unit] ?? Number.NaN);
}

export function isCalendar(over: string | undefined): over is "day" | "month" {
  return over === "day" || over === "month";
}

/** How far a rule on a finding looks back, where that is not a day. */
const LOOKS_BACK: Partial<Record<FindingRule, string>> = { rate_limited: "1h", spend_jump: "7d" };

/** About how long a rule's window is. */
export function lengthOf(when: When): number {
  const over = when.over ?? LOOKS_BACK[(when as OnFinding).finding] ?? "1d";
  if (!isCalendar(over)) return durationOf(over);
  return over === "day" ? DAY_MS : 30 * DAY_MS;
}

export function isBudget(when: When): when is Threshold & { above: number; over: "day" | "month" } {
  return "metric" in when && when.metric === "spend_usd" && when.above !== undefined && isCalendar(when.over);
}

export function thresholdOf({ above, below }: Threshold): number {
  return above ?? Number(below);
}

export function subjectName(subject: Subject): string {
  if ("model" in subject) return legName({ provider: subject.provider ?? null, model: subject.model ?? null });
  const tags = Object.entries(subject).map(([key, value]) => [key.slice(TAG_PREFIX.length), value]);
  return tags.map(([key, value]) => (value === null ? `no ${key}` : `${key} ${value}`)).join();
}

export function valueInWords({ metric }: Threshold, value: number, atLeast: boolean): string {
  return atLeast ? `at least ${METRICS[metric].format(value, "down")}` : METRICS[metric].format(value);
}

/** Such as "above 20% over 5 min". */
export function conditionInWords(when: Threshold): string {
  const limit = METRICS[when.metric].format(thresholdOf(when)).replace(".0%", "%");
  const window = isCalendar(when.over)
    ? `in a ${when.over} (${when.tz ?? "UTC"})`
    : `over ${formatDuration(durationOf(when.over))}`;
  return `${when.above === undefined ? "below" : "above"} ${limit} ${window}`;
}

/** The address of a screen that shows these dispatches, after the server's own. */
export function listPath(project: string, filter: FilterInput, screen = "/dispatches"): string {
  const pairs = Object.entries(filter).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return `${screen}?${new URLSearchParams([["project", project], ...pairs])}`;
}
