"use client";

import { TopFindings } from "@/components/screens/findings/top-findings";
import { AlertButton } from "@/components/shared/alerts/alert-button";
import { STARTS } from "@/components/shared/alerts/rules";
import { ShareBar, ShareCell } from "@/components/shared/charts/parts";
import { PerBucket, useOpenPeriod, useSeries } from "@/components/shared/charts/series";
import { OutcomeChart } from "@/components/shared/charts/stacked-chart";
import { CountLink, LegLink, ListLink, SimulatorLink } from "@/components/shared/filter/links";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { type Filters, legOfKey } from "@/components/shared/filter/view";
import { InferredMark, Term, ToneLabel } from "@/components/shared/ledger/labels";
import {
  bandLabel,
  OUTCOME_BANDS,
  type OutcomeBand,
  outcomeCounts,
  stopSwatch,
  TONES,
} from "@/components/shared/ledger/tones";
import { KnownSpend, Latency } from "@/components/shared/ledger/values";
import { GLOSSARY, STOP_WORDS } from "@/components/shared/ledger/words";
import { NoMatches } from "@/components/shared/shell/panel-screen";
import { type Column, DataTable } from "@/components/shared/tables/data-table";
import { Link } from "@/components/shared/ui/link";
import { EmptyState, Loaded, type Request } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCount } from "@/lib/base/numbers";
import type { BreakdownRow, Totals } from "@/lib/contract/schemas/totals";
import { failedAttempts, type Rows } from "@/lib/contract/totals";
import { STOPS } from "@/lib/core/ledger/words";
import { FigureRow } from "./figure-row";

export function OverviewScreen() {
  const summary = useApi<Totals>("summary", useView().filter);
  if (!summary.error && summary.data?.dispatches === 0) return <NoMatches className="h-[60dvh]" />;
  return (
    <div className="mx-auto grid max-w-400 grid-cols-1 gap-4 p-4 lg:p-5">
      <div className="overflow-hidden rounded-lg border">
        <Loaded request={summary} what="the figures" height="h-39.25">
          {(totals) => <FigureRow totals={totals} />}
        </Loaded>
      </div>
      <OutcomesPanel totals={summary.data} />
      <TopFindings paused={summary.isLoading} />
      <div className="grid grid-cols-1 gap-4 xl:grid-cols-[minmax(0,2fr)_minmax(23rem,1fr)]">
        <LegsPanel />
        <StopsPanel summary={summary} />
      </div>
    </div>
  );
}

const BEHIND: Record<OutcomeBand, Filters> = {
  ok: { outcome: ["ok"], rescued: ["false"] },
  rescued: { rescued: ["true"] },
  failed: { outcome: ["failed"] },
  cancelled: { outcome: ["cancelled"] },
  open: { outcome: ["open"] },
};

function OutcomesPanel({ totals }: { totals: Totals | undefined }) {
  const { dispatchesHref } = useView();
  const openPeriod = useOpenPeriod();
  const series = useSeries();
  const counts = totals && outcomeCounts(totals);
  const legend = OUTCOME_BANDS.toReversed().map(
    (band) =>
      counts &&
      counts[band] > 0 && (
        <Link key={band} href={dispatchesHref(BEHIND[band])} className="flex gap-1.5 hover:text-ink">
          <ToneLabel tone={band} label={bandLabel(band)} />
          <span className="text-ink tabular-nums">{formatCount(counts[band])}</span>
        </Link>
      ),
  );
  return (
    <Panel
      title={<PerBucket>Dispatches over time</PerBucket>}
      aside={
        <>
          {legend}
          <AlertButton when={STARTS.failure_rate} />
        </>
      }
    >
      <Loaded request={series} what="the chart" height="h-66">
        {({ rows }) => (
          <div className="pr-4 pb-2 pl-2">
            <OutcomeChart rows={rows} height={256} onPick={openPeriod} />
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

const MOST_LEGS = 8;
const UNSUCCESSFUL = ["failed", "unknown"] as const;
const FAILED_MEANING = "Attempts that settled failed or unknown. Retries may still have rescued their dispatches.";

const LEG_COLUMNS: Column<BreakdownRow>[] = [
  { id: "leg", header: "Leg", style: "w-full min-w-44 max-w-0", cell: (row) => <LegLink leg={legOfKey(row)} /> },
  { id: "attempts", header: "Attempts", cell: (row) => formatCount(row.attempts) },
  {
    id: "failed",
    header: <Term meaning={FAILED_MEANING}>Unsuccessful</Term>,
    cell: (row) => (
      <ListLink filters={{ ...row.filter, settlement: [...UNSUCCESSFUL] }}>{formatCount(failedAttempts(row))}</ListLink>
    ),
  },
  {
    id: "rate",
    header: "Failure rate",
    cell: (row) => (
      <ShareCell
        share={failedAttempts(row) / row.attempts}
        parts={UNSUCCESSFUL.map((name) => ({ swatch: TONES[name].swatch, count: row.settlements[name] }))}
        total={row.attempts}
        className="w-14"
      />
    ),
  },
  {
    id: "p95",
    header: <Term meaning={GLOSSARY.latency}>p95 latency</Term>,
    cell: (row) => <Latency totals={row} rank="p95" />,
  },
  { id: "spend", header: "Spend", cell: (row) => <KnownSpend totals={row} /> },
];

function LegsPanel() {
  const request = useApi<Rows<BreakdownRow>>("breakdown", { ...useView().filter, by: "leg" });
  const attempted = request.data?.rows.filter((row) => row.attempts > 0) ?? [];
  const worst = attempted.toSorted((a, b) => failedAttempts(b) - failedAttempts(a) || b.attempts - a.attempts);
  const part = worst.length > MOST_LEGS ? `${MOST_LEGS} of ${worst.length}, ` : "";
  return (
    <Panel title={<Term meaning={GLOSSARY.leg}>Worst legs</Term>} aside={`${part}by unsuccessful attempts`}>
      <Loaded request={request} what="the legs" height="h-52">
        {() => (
          <DataTable
            name="legs"
            label="Legs"
            columns={LEG_COLUMNS}
            rows={worst.slice(0, MOST_LEGS)}
            rowId={({ key }) => JSON.stringify(key)}
            empty={<EmptyState title="No attempt was sent" className="h-40" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function StopsPanel({ summary }: { summary: Request<Totals> }) {
  const { dispatchesHref } = useView();
  return (
    <Panel title={<Term meaning={GLOSSARY.stop}>Why retrying stopped</Term>} aside={<SimulatorLink />}>
      <Loaded request={summary} what="the stops" height="h-52">
        {(totals) => {
          const stops = countedStops(totals);
          const most = stops[0]?.count;
          const anyInferred = stops.some(({ inferred }) => inferred);
          if (!most)
            return (
              <EmptyState title="Nothing stopped" detail="No dispatch failed or was cancelled." className="h-40" />
            );
          return (
            <table className="data-table">
              <thead>
                <tr>
                  <th>Stop</th>
                  {anyInferred && <th className="text-right">Inferred</th>}
                  <th className="text-right">Dispatches</th>
                </tr>
              </thead>
              <tbody>
                {stops.map(({ stop, count, inferred }) => (
                  <tr key={stop} className="relative hover:bg-canvas">
                    <th scope="row" className="w-full max-w-0 truncate">
                      <Link
                        href={dispatchesHref({ stop: [stop] })}
                        title={STOP_WORDS[stop].meaning}
                        className="after:absolute after:inset-0"
                      >
                        {STOP_WORDS[stop].label}
                      </Link>
                    </th>
                    {anyInferred && (
                      <td className="text-right text-faint">
                        {inferred && formatCount(inferred)}
                        {inferred && <InferredMark of="stop" />}
                      </td>
                    )}
                    <td>
                      <span className="flex items-center justify-end gap-2">
                        <ShareBar parts={[{ swatch: stopSwatch(stop), count }]} total={most} className="w-14" />
                        <span className="min-w-9 text-right tabular-nums">
                          <CountLink count={count} filters={{ stop: [stop] }} />
                        </span>
                      </span>
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          );
        }}
      </Loaded>
    </Panel>
  );
}

function countedStops({ stops, inferred_stops }: Totals) {
  const counted = STOPS.map((stop) => ({ stop, count: stops[stop] ?? 0, inferred: inferred_stops[stop] || null }));
  return counted.filter(({ count }) => count > 0).toSorted((a, b) => b.count - a.count);
}
