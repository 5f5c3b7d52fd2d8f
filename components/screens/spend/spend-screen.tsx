"use client";

import type { ReactNode } from "react";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { Term } from "@/components/shared/ledger/labels";
import { Duration, KnownSpend, Money, Unknown } from "@/components/shared/ledger/values";
import { PanelScreen } from "@/components/shared/shell/panel-screen";
import { Link } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/loaded";
import { Swatch } from "@/components/shared/ui/text";
import { formatCount, formatPercent, formatUsd, plural, shareOf } from "@/lib/base/numbers";
import type { FilterInput } from "@/lib/contract/filter";
import type { SpendReply } from "@/lib/contract/schemas/spend";
import type { Totals } from "@/lib/contract/schemas/totals";
import { spendWithEstimates } from "@/lib/contract/totals";
import { Estimate, KINDS, SignedMoney, Wasted } from "./amounts";
import { BudgetsPanel } from "./budgets-panel";
import { CachePanel } from "./cache-panel";
import { ChangePanel } from "./change-panel";
import { ComparePanel } from "./compare-panel";
import { OverTimePanel } from "./over-time-panel";
import { UnknownPanel } from "./unknown-panel";

export function SpendScreen() {
  const spend = useApi<SpendReply>("spend", useView().filter);
  return (
    <PanelScreen>
      {(summary) => (
        <>
          <div className="grid grid-cols-1 gap-4 xl:grid-cols-[minmax(0,2fr)_minmax(0,1.2fr)]">
            <div className="grid grid-cols-1 overflow-hidden rounded-lg border">
              <Loaded request={summary} what="the figures" height="h-28">
                {(totals) => <SpendFigures totals={totals} />}
              </Loaded>
            </div>
            <div className="grid grid-cols-1 overflow-hidden rounded-lg border">
              <Loaded request={spend} what="the cost of retries" height="h-28">
                {(reply) => <RetryCosts {...reply} />}
              </Loaded>
            </div>
          </div>
          <OverTimePanel />
          <BudgetsPanel />
          <ChangePanel />
          <UnknownPanel request={spend} />
          <ComparePanel />
          <CachePanel request={spend} />
        </>
      )}
    </PanelScreen>
  );
}

function SpendFigures({ totals }: { totals: Totals }) {
  const { spend, attempts } = totals;
  const wastedShare = spend.known_usd === null ? null : shareOf(Number(spend.wasted_usd), Number(spend.known_usd));
  const unpricedShare = shareOf(spend.unpriced, attempts);
  const withEstimates = spendWithEstimates(spend);
  return (
    <ul aria-label="Spend" className="grid h-full grid-cols-2 gap-px bg-line md:grid-cols-4">
      <SpendTile {...KINDS.known} value={<KnownSpend totals={totals} />}>
        {plural(spend.priced, "priced attempt")}
      </SpendTile>
      <SpendTile {...KINDS.wasted} value={<Wasted totals={totals} />}>
        {wastedShare ? `${formatPercent(wastedShare)} of known spend` : "on unsuccessful attempts"}
      </SpendTile>
      <SpendTile {...KINDS.estimated} value={<Estimate usd={spend.estimated_usd} />}>
        {withEstimates === null
          ? `${formatCount(spend.unreported)} reported no usage`
          : `about ${formatUsd(withEstimates)} with known spend`}
      </SpendTile>
      <SpendTile {...KINDS.unpriced} value={formatCount(spend.unpriced)}>
        {spend.unpriced === 1 ? "attempt" : "attempts"}
        {unpricedShare ? `, ${formatPercent(unpricedShare)} of all` : ""}
      </SpendTile>
    </ul>
  );
}

function RetryCosts({ retries, fallbacks }: Pick<SpendReply, "retries" | "fallbacks">) {
  return (
    <ul aria-label="Retries and fallbacks" className="grid h-full grid-cols-2 gap-px bg-line">
      <SpendTile
        label="Retries cost"
        meaning="Known spend on attempts that did not succeed and were followed by another, and the waits between."
        behind={retries.filter}
        value={<Money usd={retries.known_usd} atLeast={retries.unknown_attempts > 0} />}
      >
        {retries.waiting_ms === null ? (
          <p>
            <Unknown>waits not recorded</Unknown>
          </p>
        ) : (
          <p>
            and <Duration ms={retries.waiting_ms} atLeast={retries.unrecorded_waits > 0} /> waiting
          </p>
        )}
        {retries.unknown_attempts > 0 && (
          <Unknown>{`${formatCount(retries.unknown_attempts)} of unknown cost`}</Unknown>
        )}
      </SpendTile>
      <SpendTile
        label="Fallbacks cost extra"
        meaning="What the answers from a fallback cost, less the same tokens at the first leg's rates."
        behind={fallbacks.filter}
        value={<SignedMoney usd={fallbacks.extra_usd} plus />}
      >
        {fallbacks.attempts === 0 ? (
          <p>No fallback answered</p>
        ) : (
          <p>
            {plural(fallbacks.attempts, "answer")} cost <Money usd={fallbacks.known_usd} />
          </p>
        )}
        {fallbacks.uncompared_attempts > 0 && (
          <Unknown>{`${formatCount(fallbacks.uncompared_attempts)} not comparable`}</Unknown>
        )}
      </SpendTile>
    </ul>
  );
}

interface SpendTileProps {
  label: string;
  meaning: string;
  swatch?: string;
  behind: FilterInput | null;
  value: ReactNode;
  /** The notes under the figure. */
  children: ReactNode;
}

function SpendTile({ label, meaning, swatch, behind, value, children }: SpendTileProps) {
  return (
    <li aria-label={label} className="relative flex min-h-28 flex-col gap-1 bg-surface px-4 py-3 hover:bg-canvas">
      <span className="z-10 flex items-center gap-1.5 self-start text-soft text-xs">
        {swatch && <Swatch className={swatch} />}
        <Term meaning={meaning}>{label}</Term>
      </span>
      <Link
        href={useView().dispatchesHref(behind)}
        className="font-semibold text-[1.375rem] leading-8 tracking-tight after:absolute after:inset-0"
      >
        {value}
      </Link>
      <div className="text-faint text-xs **:whitespace-normal">{children}</div>
    </li>
  );
}
