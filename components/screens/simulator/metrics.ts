import { type Change, relativeChange } from "@/components/shared/format/change";
import { formatCount, formatDuration, formatUsd, plural, type Rounding } from "@/lib/base/numbers";
import type { Figures, Interval, SimulatedFigures, SimulateReply } from "@/lib/contract/schemas/simulate";
import { spendIn, spendWithEstimates, wholeSpend } from "@/lib/contract/totals";

/** A row of the comparison. Less is better in every one. */
export interface Metric {
  label: string;
  value: (figures: Figures) => number | null;
  interval: (figures: SimulatedFigures) => Interval | null;
  format: (value: number, rounding?: Rounding) => string;
  atLeast?: (figures: Figures) => boolean;
  /** Left out, the row is always shown. */
  shownFor?: (figures: Figures) => boolean;
}

function durationMetric(label: string, key: "mean" | "p95" | "p99"): Metric {
  const interval = (figures: SimulatedFigures) => figures[`${key}_duration_interval`];
  return { label, value: ({ duration_ms }) => duration_ms[key], interval, format: formatDuration };
}

export const METRICS: Metric[] = [
  {
    label: "Failed",
    value: ({ failed }) => failed,
    interval: ({ failed_interval }) => failed_interval,
    format: formatCount,
  },
  {
    label: "Attempts",
    value: ({ attempts }) => attempts,
    interval: ({ attempts_interval }) => attempts_interval,
    format: formatCount,
  },
  durationMetric("Mean duration", "mean"),
  durationMetric("p95 duration", "p95"),
  durationMetric("p99 duration", "p99"),
  {
    label: "Waiting",
    value: ({ waiting_ms }) => waiting_ms,
    interval: ({ waiting_interval }) => waiting_interval,
    format: formatDuration,
    atLeast: ({ unrecorded_waits }) => unrecorded_waits > 0,
  },
  {
    label: "Known spend",
    value: ({ spend_usd }) => (spend_usd === null ? null : Number(spend_usd)),
    interval: ({ spend_interval }) => spend_interval && [Number(spend_interval[0]), Number(spend_interval[1])],
    format: formatUsd,
    atLeast: ({ unknown_costs }) => unknown_costs > 0,
  },
  {
    label: "With estimates",
    value: (figures) => wholeSpend(spendIn(figures)),
    interval: () => null,
    format: formatUsd,
    shownFor: (figures) => spendWithEstimates(spendIn(figures)) !== null,
  },
];

/** Null if either figure is unknown or only a lower bound, since the whole may then have moved the other way. */
export function changeIn({ value, atLeast }: Metric, recorded: Figures, simulated: Figures): Change | null {
  return atLeast?.(recorded) || atLeast?.(simulated) ? null : relativeChange(value(recorded), value(simulated));
}

/** Null where the interval is too narrow to show in this format. */
export function intervalText(interval: Interval | null, format: (value: number) => string): string | null {
  const [low, high] = interval?.map((value) => format(value)) ?? [];
  return low === high ? null : `${low} to ${high}`;
}

/** The simulator's answer, in one sentence that claims no more than its interval allows. */
export function verdictOf({ dispatches, recorded, simulated, unsupported_figures: open = [] }: SimulateReply): string {
  const [low, high] = simulated.failed_interval;
  const [all, was] = [plural(dispatches, "dispatch", "dispatches"), formatCount(recorded.failed)];
  if (open.includes("failed")) {
    const range = `${formatCount(low)} to ${formatCount(high)} of ${all}`;
    return `The record cannot say how many would have failed: ${range}, against ${was} recorded.`;
  }
  const exact = low === high;
  const count = exact ? formatCount(simulated.failed) : `About ${formatCount(Math.round(simulated.failed))}`;
  const head = `${count} of ${all} would have failed`;
  if (recorded.failed < low) return `${head}, up from ${was}.`;
  if (recorded.failed > high) return `${head}, down from ${was}.`;
  return exact ? `${head}, the same as recorded.` : `${head}, which cannot be told apart from the recorded ${was}.`;
}
