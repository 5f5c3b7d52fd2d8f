import clsx from "clsx";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import { formatSpan, formatTime, formatUtc } from "@/components/shared/format/times";
import { plural } from "@/lib/base/numbers";
import { MINUTE_MS } from "@/lib/base/units";
import type { Severity } from "@/lib/contract/names";
import type { Finding, FindingsReply } from "@/lib/contract/schemas/finding";

/** Describes the dispatches that were checked, to follow "findings in". */
export function coverageOf({ dispatches_read, truncated, read_from }: FindingsReply): string {
  const count = plural(dispatches_read, "dispatch", "dispatches");
  return truncated && read_from !== null
    ? `${count}, though some counts begin only on ${formatTime(read_from)}`
    : count;
}

/** How many were found, whether or not the reply lists them. */
export function countOf({ rows, omitted }: FindingsReply): number {
  return omitted.reduce((sum, { count }) => sum + count, rows.length);
}

const MARKS = {
  high: { Icon: TriangleAlert, label: "High severity", colour: "text-failed-ink" },
  medium: { Icon: CircleAlert, label: "Medium severity", colour: "text-rescued-ink" },
  low: { Icon: Info, label: "Low severity", colour: "text-faint" },
};

export function SeverityMark({ severity }: { severity: Severity }) {
  const { Icon, label, colour } = MARKS[severity];
  return (
    <Icon role="img" aria-label={label} strokeWidth={1.75} className={clsx("mt-0.5 size-4 shrink-0", colour)}>
      <title>{label}</title>
    </Icon>
  );
}

export function Span({ from, to }: { from: string; to: string }) {
  const brief = Date.parse(to) - Date.parse(from) < MINUTE_MS;
  return (
    <time dateTime={from} title={`${formatUtc(from)} to ${formatUtc(to)}`} className="normal-nums">
      {brief ? formatTime(from) : formatSpan(from, to)}
    </time>
  );
}

/** When an outage began and ended. For any other finding, its first and last dispatch. */
export function FindingTime({ finding: { spells, first_at, last_at } }: { finding: Finding }) {
  const spell = spells?.length === 1 ? spells[0] : undefined;
  if (!spell) return <Span from={first_at} to={last_at} />;
  return (
    <span>
      <Span from={spell.began_at} to={spell.ended_at} />
      {!spell.recovered && ", no success since"}
    </span>
  );
}
