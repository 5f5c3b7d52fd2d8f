import { parseAsStringLiteral, useQueryState } from "nuqs";
import { AlertButton } from "@/components/shared/alerts/alert-button";
import { STARTS } from "@/components/shared/alerts/rules";
import { LegendItem } from "@/components/shared/charts/parts";
import { PerBucket, useKeyedSeries, useOpenPeriod, useSeries } from "@/components/shared/charts/series";
import { StackedChart } from "@/components/shared/charts/stacked-chart";
import { durationStep } from "@/components/shared/charts/ticks";
import { legOfKey } from "@/components/shared/filter/view";
import { Duration, LegName } from "@/components/shared/ledger/values";
import { useShowAll } from "@/components/shared/tables/rows";
import { Segmented } from "@/components/shared/ui/fields";
import { EmptyState, Loaded, type Request } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCount, formatDuration } from "@/lib/base/numbers";
import type { BreakdownRow, KeyedSeriesRow } from "@/lib/contract/schemas/totals";
import type { Rows } from "@/lib/contract/totals";
import { legKey, legName } from "@/lib/core/ledger/leg";

const MEASURES = [
  { value: "answer_ms", label: "Whole answer", field: "latency_ms" },
  { value: "first_token_ms", label: "First token", field: "first_token_ms" },
] as const;
type Measure = (typeof MEASURES)[number]["value"];

const MEASURE = parseAsStringLiteral(MEASURES.map(({ value }) => value)).withDefault("answer_ms");
const RANKS = [
  { rank: "p50", swatch: "bg-accent" },
  { rank: "p95", swatch: "bg-accent/35" },
] as const;
const MOST_LEGS = 6;

export function LatencyPanel({ legs }: { legs: Request<Rows<BreakdownRow>> }) {
  const [measure, setMeasure] = useQueryState("latency", MEASURE.withOptions({ history: "push" }));
  const starts = useSeries().data?.rows.map(({ start }) => start) ?? [];
  const series = useKeyedSeries("leg");
  const timed = legs.data?.rows.filter((row) => row[measure].p50 !== null) ?? [];
  const { count, button } = useShowAll("latency", timed.length, MOST_LEGS);
  const field = MEASURES.find(({ value }) => value === measure)?.field;
  const aside = (
    <>
      {RANKS.map(({ rank, swatch }) => (
        <LegendItem key={rank} swatch={swatch}>
          {rank}
        </LegendItem>
      ))}
      <Segmented label="Time to" value={measure} options={MEASURES} onChange={setMeasure} />
      <AlertButton when={STARTS.p95_ms} />
    </>
  );
  return (
    <Panel title={<PerBucket>Latency of answers</PerBucket>} aside={aside}>
      <Loaded request={legs.data ? series : { ...legs, data: undefined }} what="the latencies" height="h-88">
        {({ rows }) =>
          timed.length === 0 ? (
            <EmptyState title="Not recorded" detail={`No attempt that succeeded gave its ${field}.`} className="h-40" />
          ) : (
            <ul
              aria-label="Latency of each leg"
              className="grid grid-cols-1 gap-x-2 border-t md:grid-cols-2 2xl:grid-cols-3"
            >
              {timed.slice(0, count).map((leg) => {
                const own = rows.filter((row) => legKey(legOfKey(row)) === legKey(legOfKey(leg)));
                const bars = starts.map((start) => ({ start, totals: own.find((row) => row.start === start) }));
                return <LegChart key={legKey(legOfKey(leg))} leg={leg} bars={bars} measure={measure} />;
              })}
            </ul>
          )
        }
      </Loaded>
      {button}
    </Panel>
  );
}

/** `totals` is missing where the leg had no attempt. */
type Bar = { start: string; totals: KeyedSeriesRow | undefined };

/** Each leg has its own scale, since one model may be ten times as quick as another. */
function LegChart({ leg, bars, measure }: { leg: BreakdownRow; bars: Bar[]; measure: Measure }) {
  const name = legName(legOfKey(leg));
  const ms = ({ totals }: Bar, rank: "p50" | "p95") => totals?.[measure][rank] ?? null;
  const stepMs = durationStep(Math.max(0, ...bars.flatMap((bar) => ms(bar, "p95") ?? [])) / 2);

  function tail(bar: Bar): number | null {
    const [p50, p95] = [ms(bar, "p50"), ms(bar, "p95")];
    return p50 === null || p95 === null ? null : p95 - p50;
  }

  function tipRows(bar: Bar) {
    if (!bar.totals || ms(bar, "p50") === null) return [];
    const ranks = RANKS.map(({ rank, swatch }) => ({ label: rank, swatch, value: <Duration ms={ms(bar, rank)} /> }));
    return [...ranks, { label: "Answers", value: formatCount(bar.totals.settlements.ok) }];
  }

  return (
    <li aria-label={name} className="min-w-0 pt-3 pr-4 pb-1 pl-2">
      <p className="mb-1 flex items-baseline justify-between gap-3 pl-2 font-medium">
        <LegName leg={legOfKey(leg)} />
        <span className="whitespace-nowrap font-normal text-faint text-xs">
          p50 <Duration ms={leg[measure].p50} /> · p95 <Duration ms={leg[measure].p95} />
        </span>
      </p>
      <StackedChart
        label={`Latency over time: ${name}`}
        rows={bars}
        bands={[
          { id: "p50", fill: "var(--color-accent)", value: (bar) => ms(bar, "p50") },
          { id: "p95", fill: "var(--color-accent)", opacity: 0.35, value: tail },
        ]}
        axis={{ ticks: [0, stepMs, 2 * stepMs], format: (tick) => (tick ? formatDuration(tick) : "0"), widthPx: 52 }}
        tipRows={tipRows}
        emptyNote="No timed answers"
        height={130}
        onPick={useOpenPeriod({ ...leg.filter, settlement: "ok" })}
      />
    </li>
  );
}
