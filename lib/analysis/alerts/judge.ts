// When a rule fires and resolves. The checks and the editor's preview both take their decisions from here.

import { plural, shareOf } from "@/lib/base/numbers";
import { MINUTE_MS, SECOND_MS } from "@/lib/base/units";
import {
  conditionInWords,
  lengthOf,
  METRICS,
  type Subject,
  subjectName,
  type Threshold,
  thresholdOf,
  valueInWords,
  type When,
} from "@/lib/contract/alerts";
import type { Totals } from "@/lib/contract/schemas/totals";
import { failedAttempts, uncostedAttempts } from "@/lib/contract/totals";

/** A rule's figure in one window, for one subject. */
export interface Measure {
  /** Null where it is unknown, as a rate is with no traffic. */
  value: number | null;
  atLeast: boolean;
  dispatches: number;
}

/** `peakUsd` is what `spend_growth` compares with. */
export function measureOf({ metric }: Threshold, totals: Totals, peakUsd: number | null): Measure {
  const { outcomes, attempts, spend } = totals;
  const dispatches = totals.dispatches - (metric === "failure_rate" ? outcomes.open : 0);
  const spentUsd = spend.known_usd === null ? null : Number(spend.known_usd);
  const values = {
    failure_rate: shareOf(outcomes.failed, dispatches),
    attempt_failure_rate: shareOf(failedAttempts(totals), attempts),
    spend_usd: spentUsd,
    spend_growth: spentUsd === null || peakUsd === null ? null : shareOf(spentUsd, peakUsd),
    p95_ms: totals.answer_ms.p95,
    dispatches,
  };
  return { value: values[metric], atLeast: metric.startsWith("spend") && uncostedAttempts(totals) > 0, dispatches };
}

/** `near` is on the right side of the threshold, but within a fifth of it. */
export type Verdict = "breach" | "near" | "clear" | "unknown";

const MARGIN = 0.8;

/** `min_dispatches` only keeps a rule from firing. If it ended a firing too, the rule would flap around that count. */
export function verdictOf(when: Threshold, { value, atLeast, dispatches }: Measure, isFiring: boolean): Verdict {
  if (value === null || (!isFiring && dispatches < (when.min_dispatches ?? 0))) return "unknown";
  const threshold = thresholdOf(when);
  if (when.above !== undefined) {
    if (value > threshold) return "breach";
    return value > threshold * MARGIN ? "near" : "clear";
  }
  // A lower bound cannot show that the whole is below anything.
  if (value < threshold) return atLeast ? "unknown" : "breach";
  // One dispatch is enough to end a silence.
  return value < Math.floor(threshold / MARGIN) ? "near" : "clear";
}

/** How long a firing rule must have been out of breach before it resolves. The closer it still is, the longer. */
function holdMs(when: When, verdict: Exclude<Verdict, "breach">): number {
  if ("finding" in when) return (when.finding === "outage" ? 1 : 15) * MINUTE_MS;
  const windowMs = lengthOf(when);
  if (verdict === "near") return Math.min(Math.max(3 * windowMs, 5 * MINUTE_MS), 30 * MINUTE_MS);
  // An empty window may only be the gap between a sender's batches.
  if (verdict === "unknown") return Math.min(Math.max(windowMs, 2 * MINUTE_MS), 5 * MINUTE_MS);
  return Math.min(windowMs, 30 * SECOND_MS);
}

/** A subject that is firing. Null stands for one that is not. */
export type State = { clearSince: number | null } | null;

export function nextState(when: When, state: State, verdict: Verdict, nowMs: number): State {
  if (verdict === "breach") return { clearSince: null };
  if (state === null) return null;
  const clearSince = state.clearSince ?? nowMs;
  return nowMs - clearSince >= holdMs(when, verdict) ? null : { clearSince };
}

export function sentenceOf(when: Threshold, subject: Subject, { value, atLeast, dispatches }: Measure): string {
  const figure = [METRICS[when.metric].label, subjectName(subject)].filter(Boolean).join(" for ");
  if (value === null) return `${figure} cannot be told from the traffic that there is now.`;
  const among = when.metric === "dispatches" ? "" : ` in ${plural(dispatches, "dispatch", "dispatches")}`;
  return `${figure} is ${valueInWords(when, value, atLeast)}${among}. The alert is for ${conditionInWords(when)}.`;
}

/** Of several values, the one that is nearest to firing. */
export function nearest<Item extends Pick<Measure, "value">>(
  when: Threshold,
  items: readonly Item[],
): Item | undefined {
  const sign = when.above === undefined ? -1 : 1;
  const known = items.filter(({ value }) => value !== null);
  return known.reduce((best, item) => (sign * Number(item.value) > sign * Number(best?.value) ? item : best), known[0]);
}
