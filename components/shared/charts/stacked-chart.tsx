import type { ComponentProps } from "react";
import { Bar, BarChart, CartesianGrid, ReferenceArea, Tooltip, XAxis, YAxis } from "recharts";
import type { Period } from "@/components/shared/filter/range";
import { useView } from "@/components/shared/filter/use-view";
import { bandLabel, OUTCOME_BANDS, outcomeCounts, TONES } from "@/components/shared/ledger/tones";
import { formatCompact, formatCount } from "@/lib/base/numbers";
import type { SeriesRow } from "@/lib/contract/schemas/totals";
import type { SeriesBucket } from "@/lib/contract/totals";
import { bucketFor, bucketLabel, timeTicks } from "./buckets";
import { AXIS, ChartTip, CURSOR, GRID, HatchPattern } from "./parts";
import { useBucketDrag, useWidth } from "./pointer";
import { countTicks } from "./ticks";

export interface Band<Row> {
  id: string;
  fill: string;
  opacity?: number;
  /** Null draws nothing. A negative value hangs under the baseline. */
  value: (row: Row) => number | null;
}

interface StackedChartProps<Row> {
  label: string;
  /** One for each bucket of the view's range. */
  rows: Row[];
  /** From the baseline up. */
  bands: readonly Band<Row>[];
  axis: { ticks: number[]; format: (value: number) => string; widthPx: number; lowest?: number };
  tipRows: (row: Row) => ComponentProps<typeof ChartTip>["rows"];
  /** The tip of a bucket that has no rows to show. */
  emptyNote: string;
  height: number;
  /** The bucket that the series was requested with, if that is not the usual one for the range. */
  bucket?: SeriesBucket;
  /** A click on one bar. A drag across several always zooms. */
  onPick: (period: Period) => void;
}

export function StackedChart<Row extends { start: string }>(props: StackedChartProps<Row>) {
  const { label, rows, bands, axis, tipRows, emptyNote, height, onPick } = props;
  const { range } = useView();
  const bucket = props.bucket ?? bucketFor(range);
  const [widthPx, measured] = useWidth();
  const starts = rows.map(({ start }) => start);
  const ticks = timeTicks(starts, widthPx - axis.widthPx);
  const { selected, handlers } = useBucketDrag(starts, bucket, axis.widthPx, onPick);

  function tip(start: unknown) {
    const row = rows.find((candidate) => candidate.start === start);
    if (!row) return null;
    const lines = tipRows(row);
    return (
      <ChartTip
        title={bucketLabel(row.start, bucket, range)}
        rows={lines}
        note={lines.length === 0 ? emptyNote : "Click to open, drag to zoom"}
      />
    );
  }

  return (
    <div ref={measured} {...handlers} className="touch-pan-y **:cursor-crosshair [&_svg]:overflow-visible">
      <BarChart
        responsive
        width="100%"
        height={height}
        data={rows}
        stackOffset="sign"
        barCategoryGap="12%"
        maxBarSize={48}
        margin={{ top: 8 }}
        aria-label={label}
      >
        <HatchPattern />
        <CartesianGrid {...GRID} syncWithTicks />
        <XAxis
          {...AXIS}
          dataKey="start"
          ticks={[...ticks.keys()]}
          tickFormatter={(start) => ticks.get(start) ?? ""}
          interval={0}
          height={24}
        />
        <YAxis
          {...AXIS}
          width={axis.widthPx}
          tickSize={2}
          ticks={axis.ticks}
          domain={[axis.lowest ?? 0, Math.max(...axis.ticks)]}
          interval={0}
          tickFormatter={(value) => axis.format(value)}
        />
        <Tooltip
          cursor={CURSOR}
          filterNull={false}
          isAnimationActive={false}
          wrapperStyle={{ zIndex: 10 }}
          content={({ label: start }) => !selected && tip(start)}
        />
        {bands.map(({ id, fill, opacity, value }) => (
          <Bar
            key={id}
            name={id}
            dataKey={value}
            stackId="all"
            fill={fill}
            fillOpacity={opacity}
            isAnimationActive={false}
          />
        ))}
        {selected && (
          <ReferenceArea
            x1={starts[selected[0]]}
            x2={starts[selected[1]]}
            fill="var(--color-accent)"
            fillOpacity={0.18}
          />
        )}
      </BarChart>
    </div>
  );
}

const BANDS = OUTCOME_BANDS.map(
  (band): Band<SeriesRow> => ({
    id: band,
    fill: TONES[band].fill,
    opacity: band === "ok" ? 0.55 : 1,
    value: (row) => outcomeCounts(row)[band],
  }),
);

interface OutcomeChartProps {
  rows: SeriesRow[];
  height: number;
  onPick: (period: Period) => void;
}

export function OutcomeChart({ rows, height, onPick }: OutcomeChartProps) {
  const ticks = countTicks(Math.max(0, ...rows.map(({ dispatches }) => dispatches)), height < 150 ? 3 : 5);
  return (
    <StackedChart
      label="Dispatches over time, by outcome"
      rows={rows}
      bands={BANDS}
      axis={{ ticks, format: formatCompact, widthPx: 36 }}
      tipRows={tipRows}
      emptyNote="No dispatches"
      height={height}
      onPick={onPick}
    />
  );
}

function tipRows(row: SeriesRow) {
  const counts = outcomeCounts(row);
  const bands = OUTCOME_BANDS.toReversed().filter((band) => counts[band] > 0);
  return bands.map((band) => ({ ...TONES[band], label: bandLabel(band), value: formatCount(counts[band]) }));
}
