import { facetOf, valuesLabel } from "@/components/shared/filter/facets";
import { RULE_LABELS } from "@/components/shared/ledger/words";
import { conditionInWords, isBudget, METRICS, type MetricName, type When } from "@/lib/contract/alerts";
import { type FilterInput, TAG_PREFIX } from "@/lib/contract/filter";

/** Where the editor starts for each metric. */
export const STARTS: Record<MetricName, When> = {
  failure_rate: { metric: "failure_rate", above: 0.1, over: "5m", min_dispatches: 20 },
  attempt_failure_rate: { metric: "attempt_failure_rate", above: 0.3, over: "5m", min_dispatches: 20, per: "leg" },
  spend_usd: { metric: "spend_usd", above: 10, over: "1h" },
  spend_growth: { metric: "spend_growth", above: 2, over: "1h", min_dispatches: 20 },
  p95_ms: { metric: "p95_ms", above: 30_000, over: "15m", min_dispatches: 20, per: "leg" },
  dispatches: { metric: "dispatches", below: 1, over: "6h" },
};

export function localZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

export function monthlyBudget(): When {
  return { metric: "spend_usd", above: 100, over: "month", tz: localZone() };
}

export function whenInWords(when: When): string {
  if ("finding" in when) return `The finding “${RULE_LABELS[when.finding]}”`;
  const each = when.per && `, for each ${when.per.replace(TAG_PREFIX, "")}`;
  return `${METRICS[when.metric].label} ${conditionInWords(when)}${each ?? ""}`;
}

export function filterInWords(filter: FilterInput): string[] {
  return Object.entries(filter).map(([key, values]) => `${facetOf(key).label} ${valuesLabel(key, [values].flat())}`);
}

/** The name of a rule that was given none. */
export function nameFor(when: When): string {
  if ("finding" in when) return RULE_LABELS[when.finding];
  if (isBudget(when)) return when.over === "day" ? "Daily budget" : "Monthly budget";
  if (when.metric === "spend_growth") return "Spend jump";
  return when.metric === "dispatches" && when.below === 1 ? "Gone silent" : METRICS[when.metric].label;
}
