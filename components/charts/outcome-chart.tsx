import { useMemo } from "react";
import { Bar, BarChart, CartesianGrid, ReferenceArea, Tooltip, XAxis, YAxis } from "recharts";
import { formatCompact, formatCount } from "@/components/format/numbers";
import { TONES } from "@/components/ledger/tones";
import { type Period, periodChoice } from "@/components/view/range";
import { useView } from "@/components/view/use-view";
import type { SeriesRow } from "@/lib/wire/totals";
import { AXIS, CURSOR, countTicks, GRID } from "./axis";
import { bucketFor, bucketLabel, periodOf, tickLabel, timeTicks } from "./buckets";
import { ChartTip } from "./chart-tip";
import { HatchPattern } from "./hatch-pattern";
import { OUTCOME_BANDS, outcomeCounts } from "./outcome-counts";
import { useDrag } from "./use-drag";

const Y_AXIS_PX = 36;

interface Props {
  rows: SeriesRow[];
  height: number;
  /** A click on one bar. A drag across several always zooms. */
  onPick: (period: Period) => void;
}

export function OutcomeChart({ rows, height, onPick }: Props) {
  const { range, change } = useView();
  const bucket = bucketFor(range);
  const bars = useMemo(() => rows.map((row) => ({ start: row.start, ...outcomeCounts(row) })), [rows]);
  const starts = bars.map(({ start }) => start);
  const counts = countTicks(Math.max(0, ...rows.map(({ dispatches }) => dispatches)), height < 150 ? 3 : 5);

  const { selected, handlers } = useDrag(rows.length, Y_AXIS_PX, (first, last) => {
    const [from, to] = [rows[first], rows[last]].map((row) => row && periodOf(row, bucket, range));
    if (!from || !to || from.fromMs >= to.toMs) return;
    if (first === last) onPick(from);
    else change(periodChoice({ fromMs: from.fromMs, toMs: to.toMs }));
  });

  function tip(start: unknown) {
    const row = rows.find((candidate) => candidate.start === start);
    if (!row) return null;
    const byBand = outcomeCounts(row);
    const bands = OUTCOME_BANDS.toReversed().filter((band) => byBand[band] > 0);
    return (
      <ChartTip
        title={bucketLabel(periodOf(row, bucket, range), bucket)}
        rows={bands.map((band) => ({ ...TONES[band], value: formatCount(byBand[band]) }))}
        note={bands.length === 0 ? "No dispatches" : "Click to open, drag to zoom"}
      />
    );
  }

  return (
    <div {...handlers} className="touch-pan-y **:cursor-crosshair">
      <BarChart
        responsive
        width="100%"
        height={height}
        data={bars}
        barCategoryGap="12%"
        maxBarSize={48}
        margin={{ top: 8 }}
        aria-label="Dispatches over time, by outcome"
      >
        <HatchPattern />
        <CartesianGrid {...GRID} />
        <XAxis
          {...AXIS}
          dataKey="start"
          ticks={timeTicks(starts, 12)}
          tickFormatter={tickLabel}
          interval="equidistantPreserveStart"
          minTickGap={16}
          height={24}
        />
        <YAxis
          {...AXIS}
          width={Y_AXIS_PX}
          tickSize={2}
          ticks={counts}
          domain={[0, Math.max(...counts)]}
          interval={0}
          tickFormatter={formatCompact}
        />
        <Tooltip
          cursor={CURSOR}
          isAnimationActive={false}
          wrapperStyle={{ zIndex: 10 }}
          content={({ label }) => !selected && tip(label)}
        />
        {OUTCOME_BANDS.map((band) => (
          <Bar
            key={band}
            dataKey={band}
            stackId="outcome"
            fill={TONES[band].fill}
            fillOpacity={band === "ok" ? 0.55 : 1}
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
