"use client";

import { ShareBar } from "@/components/shared/charts/parts";
import { CountLink, LegLink, ListLink } from "@/components/shared/filter/links";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { type Filters, legOfKey } from "@/components/shared/filter/view";
import { Term } from "@/components/shared/ledger/labels";
import { TONES } from "@/components/shared/ledger/tones";
import { KnownSpend, Latency, sortableUsd, Unknown } from "@/components/shared/ledger/values";
import { GLOSSARY } from "@/components/shared/ledger/words";
import { PanelScreen } from "@/components/shared/shell/panel-screen";
import { type Column, countColumn, DataTable, FIGURE_COLUMN, NAME_COLUMN } from "@/components/shared/tables/data-table";
import { EmptyState, Loaded, type Request } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatPercent, shareOf } from "@/lib/base/numbers";
import type { BreakdownRow, DomainsRow } from "@/lib/contract/schemas/totals";
import type { Rows } from "@/lib/contract/totals";
import { failedAttempts } from "@/lib/contract/totals";
import { legKey } from "@/lib/core/ledger/leg";
import { DOMAINS, type Domain, SETTLEMENTS } from "@/lib/core/ledger/words";
import { FallbacksPanel } from "./fallbacks-panel";
import { HealthPanel } from "./health-panel";
import { LatencyPanel } from "./latency-panel";

export function LegsScreen() {
  const legs = useApi<Rows<BreakdownRow>>("breakdown", { ...useView().filter, by: "leg" });
  return (
    <PanelScreen>
      {() => (
        <>
          <HealthPanel legs={legs} />
          <FiguresPanel legs={legs} />
          <LatencyPanel legs={legs} />
          <DomainsPanel />
          <FallbacksPanel />
        </>
      )}
    </PanelScreen>
  );
}

const COLUMNS: Column<BreakdownRow>[] = [
  { id: "leg", header: "Leg", style: NAME_COLUMN, cell: (row) => <LegLink leg={legOfKey(row)} /> },
  countColumn("attempts", "Attempts", (row) => row.attempts),
  rate("attempt_rate", "Unsuccessful", (row) => shareOf(failedAttempts(row), row.attempts), {
    meaning: "The share of attempts on this leg that settled failed or unknown.",
    behind: { settlement: ["failed", "unknown"] },
  }),
  rate(
    "dispatch_rate",
    "Dispatches failed",
    (row) => shareOf(row.outcomes.failed, row.dispatches - row.outcomes.open),
    {
      meaning:
        "The share of finished dispatches that tried this leg and failed in the end, after any retry or fallback.",
      behind: { outcome: ["failed"] },
    },
  ),
  ...SETTLEMENTS.map(
    (name): Column<BreakdownRow> => ({
      id: name,
      header: TONES[name].label,
      meaning: GLOSSARY.settlement,
      sortBy: (row) => row.settlements[name],
      cell: (row) => <CountLink count={row.settlements[name]} filters={{ ...row.filter, settlement: [name] }} />,
    }),
  ),
  ...(["p50", "p95"] as const).map(
    (rank): Column<BreakdownRow> => ({
      id: rank,
      header: rank,
      meaning: GLOSSARY.latency,
      sortBy: (row) => row.answer_ms[rank],
      cell: (row) => <Latency totals={row} rank={rank} />,
    }),
  ),
  {
    id: "spend",
    header: "Known spend",
    meaning: GLOSSARY.spend,
    sortBy: (row) => sortableUsd(row.spend.known_usd),
    cell: (row) => <KnownSpend totals={row} />,
  },
];

function FiguresPanel({ legs }: { legs: Request<Rows<BreakdownRow>> }) {
  return (
    <Panel title={<Term meaning={GLOSSARY.leg}>Each leg</Term>} aside="A failed attempt need not fail its dispatch">
      <Loaded request={legs} what="the legs' figures" height="h-62">
        {({ rows }) => (
          <DataTable
            empty={<EmptyState title="No attempt was sent" />}
            name="legs"
            label="Figures for each leg"
            columns={COLUMNS}
            rows={rows.filter(({ attempts }) => attempts > 0)}
            rowId={(row) => legKey(legOfKey(row))}
            firstSort="failed"
            most={10}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function rate(
  id: string,
  header: string,
  shareIn: (row: BreakdownRow) => number | null,
  { meaning, behind }: { meaning: string; behind: Filters },
): Column<BreakdownRow> {
  function cell(row: BreakdownRow) {
    const share = shareIn(row);
    if (share === null) return <Unknown>none ended</Unknown>;
    return (
      <span className="flex items-center justify-end gap-2">
        <ShareBar
          parts={[{ swatch: TONES.failed.swatch, count: share }]}
          total={1}
          className="w-12 max-[90rem]:hidden"
        />
        <span className="w-11">
          <ListLink filters={{ ...row.filter, ...behind }}>{formatPercent(share)}</ListLink>
        </span>
      </span>
    );
  }
  return { id, header, meaning, sortBy: shareIn, cell };
}

const DOMAIN_WORDS: Record<Domain, { header: string; meaning: string }> = {
  account: { header: "Account", meaning: "A rate limit, a quota or a credential." },
  provider: { header: "Provider", meaning: "The provider's own error or overload." },
  model: { header: "Model", meaning: "An error inside a reply, or a stream that ended early." },
  request: { header: "Request", meaning: "The provider refused the request as it was." },
  network: { header: "Network", meaning: "No connection was made, or it dropped." },
  deadline: { header: "Deadline", meaning: "It timed out." },
  context: { header: "Context", meaning: "The prompt was too long for the model." },
  unknown: { header: "Unknown", meaning: "The record does not say what failed." },
};

function DomainsPanel() {
  const request = useApi<Rows<DomainsRow>>("domains", useView().filter);
  return (
    <Panel
      title={<Term meaning="What failed, for each attempt that did not succeed.">Failure domains</Term>}
      aside="Attempts, shaded by their share of the leg's failures"
    >
      <Loaded request={request} what="the failure domains" height="h-62">
        {({ rows }) => (
          <DataTable
            name="domains"
            label="Failure domains of each leg"
            columns={[
              {
                id: "leg",
                header: "Leg",
                style: "w-1/3 min-w-40 max-w-0",
                cell: ({ leg, filter }) => <LegLink leg={leg} filters={filter} />,
              },
              ...DOMAINS.filter((domain) => rows.some(({ domains }) => domains[domain])).map(columnOf),
            ]}
            rows={rows}
            rowId={({ leg }) => legKey(leg)}
            most={10}
            empty={<EmptyState title="No attempt failed" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function columnOf(domain: Domain): Column<DomainsRow> {
  const countIn = ({ domains }: DomainsRow) => domains[domain] ?? 0;
  const colour = domain === "unknown" ? "cancelled" : "failed";
  return {
    id: domain,
    ...DOMAIN_WORDS[domain],
    style: `${FIGURE_COLUMN} min-w-24`,
    sortBy: countIn,
    cell: (row) => (
      <span
        style={{
          background: `color-mix(in srgb, var(--color-${colour}) ${(countIn(row) / row.attempts) * 35}%, transparent)`,
        }}
        className="-mx-2 block rounded-sm px-2 py-1"
      >
        <CountLink count={countIn(row)} filters={{ ...row.filter, domain: [domain] }} />
      </span>
    ),
  };
}
