import { type PointerEvent, useState } from "react";
import { bucketFor, bucketLabel } from "@/components/shared/charts/buckets";
import { ChartTip } from "@/components/shared/charts/parts";
import { useBucketDrag } from "@/components/shared/charts/pointer";
import { useOpenPeriod } from "@/components/shared/charts/series";
import { useView } from "@/components/shared/filter/use-view";
import { onLeg } from "@/components/shared/filter/view";
import { percent } from "@/components/shared/format/change";
import { TONES } from "@/components/shared/ledger/tones";
import { formatCount, formatPercent } from "@/lib/base/numbers";
import type { SeriesRow } from "@/lib/contract/schemas/totals";
import { failedAttempts } from "@/lib/contract/totals";
import { legName } from "@/lib/core/ledger/leg";
import { type Leg, SETTLEMENTS } from "@/lib/core/ledger/words";
import { FEW_ATTEMPTS, GRADES, gradeOf, type Outage } from "./health";

interface HealthStripProps {
  leg: Leg;
  /** Every bucket of the range. */
  starts: string[];
  /** The leg's own, by start. */
  rows: ReadonlyMap<string, SeriesRow>;
  outages: Outage[];
}

export function HealthStrip({ leg, starts, rows, outages }: HealthStripProps) {
  const { range } = useView();
  const bucket = bucketFor(range);
  const { selected, handlers } = useBucketDrag(starts, bucket, 0, useOpenPeriod(onLeg(leg)));
  const [pointed, setPointed] = useState<number | null>(null);
  const start = pointed === null ? undefined : starts[pointed];
  const share = (column: number) => percent(column / starts.length);
  const columnAt = (atMs: number) =>
    Math.max(
      0,
      starts.findLastIndex((other) => Date.parse(other) <= atMs),
    );

  function point({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.floor(((clientX - left) / width) * starts.length));
  }

  function outline(first: number, last: number) {
    return { left: share(first), width: share(last - first + 1) };
  }

  return (
    <div
      {...handlers}
      onPointerMoveCapture={point}
      onPointerLeave={() => setPointed(null)}
      className="relative z-1 cursor-crosshair touch-pan-y select-none py-1 hover:z-10"
    >
      <svg
        role="img"
        aria-label={`Failed attempts over time on ${legName(leg)}`}
        viewBox={`0 0 ${starts.length} 1`}
        preserveAspectRatio="none"
        className="h-5 w-full"
      >
        {starts.map((at, column) => {
          const row = rows.get(at);
          const height = heightOf(row);
          const fill = row?.attempts ? GRADES[gradeOf(row)].fill : "fill-edge";
          return <rect key={at} x={column + 0.08} width={0.84} y={1 - height} height={height} className={fill} />;
        })}
      </svg>
      {outages
        .filter(({ long }) => long)
        .map(({ fromMs, toMs }) => (
          <span
            key={fromMs}
            style={outline(columnAt(fromMs), columnAt(toMs))}
            className="pointer-events-none absolute inset-y-1 rounded-xs outline-[1.5px] outline-failed-ink outline-offset-1"
          />
        ))}
      {selected && <span style={outline(...selected)} className="absolute inset-y-0 bg-accent/25" />}
      {pointed !== null && start && !selected && (
        <>
          <span style={outline(pointed, pointed)} className="absolute inset-y-0 bg-ink/10" />
          <div
            style={{ left: `clamp(0px, calc(${share(pointed)} - 6rem), calc(100% - 13rem))` }}
            className="pointer-events-none absolute top-8 w-52"
          >
            <ChartTip title={bucketLabel(start, bucket, range)} {...tipOf(rows.get(start))} />
          </div>
        </>
      )}
    </div>
  );
}

function heightOf(row: SeriesRow | undefined): number {
  if (!row?.attempts) return 0.05;
  return row.attempts < FEW_ATTEMPTS ? 0.45 : 1;
}

function tipOf(row: SeriesRow | undefined) {
  if (!row?.attempts) return { rows: [], note: "No attempts" };
  const settled = SETTLEMENTS.filter((name) => row.settlements[name] > 0);
  return {
    rows: [
      ...settled.map((name) => ({ ...TONES[name], value: formatCount(row.settlements[name]) })),
      { label: "Failure rate", value: formatPercent(failedAttempts(row) / row.attempts) },
    ],
    note: "Click to open, drag to zoom",
  };
}
