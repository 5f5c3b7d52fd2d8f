"use client";

import { RULE_LABELS } from "@/components/shared/ledger/words";
import { NoMatches } from "@/components/shared/shell/panel-screen";
import { useRowLinkKeys } from "@/components/shared/ui/link";
import { EmptyState } from "@/components/shared/ui/loaded";
import { Badge } from "@/components/shared/ui/text";
import { formatCount, plural } from "@/lib/base/numbers";
import { FINDING_RULES, MOST_FINDINGS_OF_A_RULE } from "@/lib/contract/names";
import type { FindingsReply } from "@/lib/contract/schemas/finding";
import { FindingCard } from "./finding-card";
import { countOf, coverageOf } from "./findings";
import { LoadedFindings, useFindings } from "./use-findings";

export function FindingsScreen() {
  const request = useFindings();
  useRowLinkKeys();
  return (
    <div className="mx-auto max-w-300 p-4 lg:p-5">
      <LoadedFindings request={request} height="h-[60dvh]">
        {(reply) => <Findings reply={reply} />}
      </LoadedFindings>
    </div>
  );
}

function Findings({ reply }: { reply: FindingsReply }) {
  const { rows, omitted, dispatches_read, truncated } = reply;
  if (dispatches_read === 0 && !truncated) return <NoMatches className="h-[60dvh]" />;

  const silent = FINDING_RULES.filter((rule) => !rows.some((row) => row.rule === rule));
  const checked = silent.map((rule) => <Badge key={rule}>{RULE_LABELS[rule]}</Badge>);
  const forOlder = truncated ? " Narrow the range to count older ones." : "";
  if (rows.length === 0) {
    const detail = `None of these shows in ${coverageOf(reply)}.${forOlder}`;
    return (
      <EmptyState title="No findings" detail={detail} className="mx-auto h-[60dvh] max-w-xl">
        {checked}
      </EmptyState>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-3">
      <p role="status" className="text-faint">
        <span className="font-medium text-ink">{plural(countOf(reply), "finding")}</span>
        {` in ${coverageOf(reply)}.${forOlder}`}
      </p>
      <NotShown omitted={omitted} />
      <ol aria-label="Findings" className="grid grid-cols-1 gap-3">
        {rows.map((finding) => (
          <FindingCard key={finding.id} finding={finding} />
        ))}
      </ol>
      {silent.length > 0 && (
        <p className="mt-1 flex flex-wrap items-center gap-1.5 text-faint text-xs">
          <span className="mr-1">Checked, and not found</span>
          {checked}
        </p>
      )}
    </div>
  );
}

/** Accounts for the findings that the reply only counts. */
function NotShown({ omitted }: Pick<FindingsReply, "omitted">) {
  if (omitted.length === 0) return null;
  const counts = omitted.map(({ rule, count }) => `${formatCount(count)} more of “${RULE_LABELS[rule]}”`);
  return (
    <div className="rounded-lg border bg-canvas px-4 py-2.5">
      <p>
        <span className="font-medium">Not shown:</span> {new Intl.ListFormat("en").format(counts)}.
      </p>
      <p className="mt-0.5 text-faint text-xs">
        Each rule lists its {MOST_FINDINGS_OF_A_RULE} most important findings. Filter or narrow the range to see others.
      </p>
    </div>
  );
}
