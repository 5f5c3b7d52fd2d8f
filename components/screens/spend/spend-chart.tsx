import { useOpenPeriod } from "@/components/shared/charts/series";
import { type Band, StackedChart } from "@/components/shared/charts/stacked-chart";
import { amountTicks, usdTickLabel } from "@/components/shared/charts/ticks";
import type { Filters } from "@/components/shared/filter/view";
import { TONES } from "@/components/shared/ledger/tones";
import { Money, sortableUsd } from "@/components/shared/ledger/values";
import { plural } from "@/lib/base/numbers";
import type { Totals } from "@/lib/contract/schemas/totals";
import { type SeriesBucket, uncostedAttempts } from "@/lib/contract/totals";
import { Estimate, KINDS } from "./amounts";

/** `totals` is missing where the bucket has no dispatch. */
interface SpendBar {
  start: string;
  totals: Totals | undefined;
}

interface SpendChartProps {
  label: string;
  bars: SpendBar[];
  /** The amount that the axis must reach. Charts that share it can be compared by eye. */
  highestUsd: number;
  height: number;
  bucket: SeriesBucket;
  behind?: Filters;
}

/** An unknown amount has no height, so it is a hatched stub under the baseline. */
const UNKNOWN_STUB_PX = 7;

export function SpendChart({ label, bars, highestUsd, height, bucket, behind }: SpendChartProps) {
  const ticks = amountTicks(highestUsd, height < 150 ? 3 : 4);
  const lowest = (-Math.max(...ticks) * UNKNOWN_STUB_PX) / (height - 40);
  const bands: Band<SpendBar>[] = [
    { id: "wasted", fill: TONES.failed.fill, value: ({ totals }) => sortableUsd(totals?.spend.wasted_usd) },
    { id: "useful", fill: "var(--color-accent)", opacity: 0.7, value: ({ totals }) => usefulUsd(totals) },
    { id: "estimated", fill: TONES.cancelled.fill, value: ({ totals }) => sortableUsd(totals?.spend.estimated_usd) },
    {
      id: "unknown",
      fill: TONES.unknown.fill,
      value: ({ totals }) => (totals && uncostedAttempts(totals) ? lowest : null),
    },
  ];
  // With nothing known, a scale in dollars would be made up.
  const format = (usd: number) => (highestUsd === 0 ? "" : usdTickLabel(usd));
  return (
    <div className="relative">
      {highestUsd === 0 && <p className="absolute inset-x-0 top-1/3 text-center text-faint">No known spend</p>}
      <StackedChart
        label={label}
        rows={bars}
        bands={bands}
        axis={{ ticks, lowest, format, widthPx: Math.max(44, ...ticks.map((tick) => 8 + 7 * format(tick).length)) }}
        tipRows={tipRows}
        emptyNote="No dispatches"
        height={height}
        bucket={bucket}
        onPick={useOpenPeriod(behind)}
      />
    </div>
  );
}

/** The height of the tallest bar. What is unknown adds none. */
export function tallestUsd(rows: readonly Totals[]): number {
  return Math.max(0, ...rows.map(({ spend }) => Number(spend.known_usd) + Number(spend.estimated_usd)));
}

function usefulUsd(totals: Totals | undefined): number | null {
  const [known, wasted] = [sortableUsd(totals?.spend.known_usd), sortableUsd(totals?.spend.wasted_usd)];
  return known === null || wasted === null ? null : known - wasted;
}

function tipRows({ totals }: SpendBar) {
  if (!totals?.dispatches) return [];
  const { spend } = totals;
  const uncosted = uncostedAttempts(totals);
  return [
    { ...KINDS.known, value: <Money usd={spend.known_usd} atLeast={uncosted > 0} /> },
    Number(spend.wasted_usd) > 0 && {
      ...KINDS.wasted,
      label: "Of it, wasted",
      value: <Money usd={spend.wasted_usd} />,
    },
    spend.estimated_usd !== "0" && { ...KINDS.estimated, value: <Estimate usd={spend.estimated_usd} /> },
    uncosted > 0 && { label: "Cost unknown", swatch: "hatched", value: plural(uncosted, "attempt") },
  ].filter((row) => row !== false);
}
