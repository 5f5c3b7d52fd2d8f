import clsx from "clsx";
import { TriangleAlert } from "lucide-react";
import { AlertButton } from "@/components/shared/alerts/alert-button";
import { STARTS } from "@/components/shared/alerts/rules";
import { timeTicks } from "@/components/shared/charts/buckets";
import { LegendItem } from "@/components/shared/charts/parts";
import { useWidth } from "@/components/shared/charts/pointer";
import { PerBucket, useKeyedSeries, useSeries } from "@/components/shared/charts/series";
import { LegLink } from "@/components/shared/filter/links";
import { periodChoice } from "@/components/shared/filter/range";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { legOfKey, onLeg } from "@/components/shared/filter/view";
import { percent } from "@/components/shared/format/change";
import { formatSpan, formatTime, formatUtc } from "@/components/shared/format/times";
import { useHeldOrder, useShowAll } from "@/components/shared/tables/rows";
import { Link } from "@/components/shared/ui/link";
import { EmptyState, Loaded, type Request, RetryLink } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatDuration, plural } from "@/lib/base/numbers";
import type { Finding, FindingsReply } from "@/lib/contract/schemas/finding";
import type { BreakdownRow, KeyedSeriesRow } from "@/lib/contract/schemas/totals";
import { failedAttempts, type Rows } from "@/lib/contract/totals";
import { legKey, legName } from "@/lib/core/ledger/leg";
import type { Leg } from "@/lib/core/ledger/words";
import { FEW_ATTEMPTS, GRADES, type Outage, outagesOn } from "./health";
import { HealthStrip } from "./health-strip";

const MOST_LEGS = 10;
const ROW = "grid grid-cols-1 items-center gap-x-4 px-4 md:grid-cols-[13rem_minmax(0,1fr)_11.5rem]";

export function HealthPanel({ legs }: { legs: Request<Rows<BreakdownRow>> }) {
  const { filter, view } = useView();
  const buckets = useSeries();
  const series = useKeyedSeries("leg");
  // Findings are slow to compute, so they are requested only after the strips have loaded.
  const findings = useApi<FindingsReply>("findings", series.data ? { ...filter, rule: "outage" } : null, {
    keepPreviousData: view.live,
  });
  const legend = (
    <>
      {findings.isLoading && !findings.data && <span aria-busy>Looking for outages…</span>}
      {findings.data?.truncated && findings.data.read_from && (
        <span>Outages are counted in full from {formatTime(findings.data.read_from)} on</span>
      )}
      <RetryLink request={findings}>Could not look for outages. Retry</RetryLink>
      {Object.values(GRADES).map(({ label, swatch }) => (
        <LegendItem key={label} swatch={swatch}>
          {label}
        </LegendItem>
      ))}
      <span>Short: under {FEW_ATTEMPTS} attempts</span>
      <AlertButton when={STARTS.attempt_failure_rate} />
    </>
  );
  return (
    <Panel title={<PerBucket>Health</PerBucket>} aside={legend}>
      <Loaded request={legs} what="the legs" height="h-72">
        {({ rows }) => (
          <Loaded request={buckets} what="the legs' health" height="h-72">
            {(all) => (
              <Loaded request={series} what="the legs' health" height="h-72">
                {(keyed) => (
                  <Strips
                    legs={rows}
                    starts={all.rows.map(({ start }) => start)}
                    series={keyed.rows}
                    findings={findings.data?.rows ?? []}
                  />
                )}
              </Loaded>
            )}
          </Loaded>
        )}
      </Loaded>
    </Panel>
  );
}

interface StripsProps {
  legs: BreakdownRow[];
  starts: string[];
  series: KeyedSeriesRow[];
  findings: Finding[];
}

function Strips({ legs, starts, series, findings }: StripsProps) {
  const [widthPx, measured] = useWidth();
  const worstFirst = legs
    .filter(({ attempts }) => attempts > 0)
    .toSorted((a, b) => failedAttempts(b) - failedAttempts(a))
    .map((row) => ({ leg: legOfKey(row), outages: outagesOn(legOfKey(row), findings) }));
  const { count, button } = useShowAll("health", worstFirst.length, MOST_LEGS);
  const held = useHeldOrder(worstFirst, ({ leg }) => legKey(leg));
  if (worstFirst.length === 0) return <EmptyState title="No attempt was sent" className="h-40" />;

  const shown = held.rows.filter(({ outages }, index) => index < count || outages[0]?.long);
  return (
    <>
      <ul aria-label="Health of each leg" {...held.handlers}>
        {shown.map(({ leg, outages }) => {
          const own = series.filter((row) => legKey(legOfKey(row)) === legKey(leg));
          return (
            <li
              key={legKey(leg)}
              aria-label={legName(leg)}
              className={clsx(ROW, "relative min-h-10 border-t hover:bg-canvas max-md:py-1.5")}
            >
              <LegLink leg={leg} />
              <HealthStrip
                leg={leg}
                starts={starts}
                rows={new Map(own.map((row) => [row.start, row]))}
                outages={outages}
              />
              <p className="text-xs">
                <OutageNote leg={leg} outages={outages} />
              </p>
            </li>
          );
        })}
      </ul>
      <div aria-hidden className={clsx(ROW, "border-t")}>
        <div ref={measured} className="relative h-7 text-2xs text-faint tabular-nums md:col-start-2">
          {[...timeTicks(starts, widthPx)].map(([start, label]) => (
            <span
              key={start}
              style={{ left: percent(starts.indexOf(start) / starts.length) }}
              className="absolute top-1.5 -translate-x-1/2 whitespace-nowrap"
            >
              {label}
            </span>
          ))}
        </div>
      </div>
      {button}
    </>
  );
}

/** A dispatch is filed under its start, which may be a little before the attempt that failed. */
const LEAD_MS = 60_000;

/** The worst of a leg's outages, in words. */
function OutageNote({ leg, outages: [worst, ...others] }: { leg: Leg; outages: Outage[] }) {
  const { href, dispatchesHref } = useView();
  if (!worst) return null;
  const { fromMs, toMs, long, recovered } = worst;
  if (!long) {
    return (
      <Link href={href("/findings")} className="link relative text-faint">
        Brief outages
      </Link>
    );
  }
  const period = periodChoice({ fromMs: fromMs - LEAD_MS, toMs: toMs + 1 });
  const more = others.filter((other) => other.long).length;
  return (
    <Link
      href={dispatchesHref(onLeg(leg), period)}
      title={`${formatUtc(fromMs)} – ${formatUtc(toMs)}`}
      className="link relative block text-failed-ink"
    >
      <span className="font-medium">
        <TriangleAlert className="mr-1 inline size-3 align-[-1.5px]" />
        Outage of {!recovered && "at least "}
        {formatDuration(toMs - fromMs, recovered ? "nearest" : "down")}
      </span>{" "}
      <span className="max-md:ml-1 md:block">
        {formatSpan(fromMs, toMs)}
        {more > 0 && `, and ${plural(more, "other")}`}
      </span>
    </Link>
  );
}
