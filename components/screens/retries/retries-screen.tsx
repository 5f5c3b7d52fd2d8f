"use client";

import { ShareCell } from "@/components/shared/charts/parts";
import { CountLink, SimulatorLink } from "@/components/shared/filter/links";
import { useApi, usePages } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import type { Filters } from "@/components/shared/filter/view";
import { InferredMark } from "@/components/shared/ledger/labels";
import { TONES } from "@/components/shared/ledger/tones";
import { LegName, Unknown } from "@/components/shared/ledger/values";
import { STOP_WORDS } from "@/components/shared/ledger/words";
import { PanelScreen } from "@/components/shared/shell/panel-screen";
import { type Column, DataTable, FIGURE_COLUMN, NAME_COLUMN, TEXT_COLUMN } from "@/components/shared/tables/data-table";
import { EventTable } from "@/components/shared/tables/event-table";
import { LoadMore, NewRows } from "@/components/shared/tables/rows";
import { RowLink } from "@/components/shared/ui/link";
import { EmptyState, Loaded, type Request } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCount } from "@/lib/base/numbers";
import { LIMIT_EVENTS } from "@/lib/contract/names";
import type { EventReply } from "@/lib/contract/schemas/session";
import type { LegStopRow, ReachRow, RetriesReply } from "@/lib/contract/schemas/totals";
import { legKey } from "@/lib/core/ledger/leg";
import type { Basis } from "@/lib/core/ledger/words";
import { StopsOverTimePanel } from "./stops-over-time-panel";
import { WaitsPanel } from "./waits-panel";

export function RetriesScreen() {
  const retries = useApi<RetriesReply>("retries", useView().filter);
  return (
    <PanelScreen>
      {(summary) => (
        <>
          <StopsOverTimePanel totals={summary.data} />
          <div className="grid grid-cols-1 gap-4 xl:grid-cols-2">
            <LegStopsPanel request={retries} />
            <ReachPanel request={retries} />
          </div>
          <WaitsPanel request={retries} />
          <LimitsPanel />
        </>
      )}
    </PanelScreen>
  );
}

type Row = Pick<LegStopRow, "leg" | "stop" | "filter"> & Record<Basis, number>;

const COLUMNS: Column<Row>[] = [
  {
    id: "leg",
    header: "Last leg",
    style: NAME_COLUMN,
    cell: (row) => <LastLegLink row={row} />,
  },
  {
    id: "stop",
    header: "Stop",
    style: "in-[tbody]:text-soft",
    cell: ({ stop }) => (stop === "unknown" ? <Unknown /> : STOP_WORDS[stop].label),
  },
  {
    id: "all",
    header: "All",
    sortBy: (row) => row.reported + row.inferred,
    cell: (row) => <CountLink count={row.reported + row.inferred} filters={row.filter} />,
  },
  byBasis("reported", "Reported"),
  byBasis("inferred", "Inferred"),
];

function LastLegLink({ row }: { row: Row }) {
  return (
    <RowLink href={useView().dispatchesHref(row.filter)}>
      {row.stop === "not_dispatched" ? "No attempt" : <LegName leg={row.leg} />}
    </RowLink>
  );
}

function LegStopsPanel({ request }: { request: Request<RetriesReply> }) {
  return (
    <Panel title="Stops by leg">
      <Loaded request={request} what="the stops" height="h-71">
        {({ stops_by_leg: stops }) => (
          <DataTable
            name="stops"
            label="Stops on each leg"
            columns={COLUMNS}
            rows={merged(stops)}
            rowId={idOf}
            most={6}
            empty={<EmptyState title="No leg stopped a dispatch" className="h-40" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function byBasis(basis: Basis, header: string): Column<Row> {
  return {
    id: basis,
    header,
    sortBy: (row) => row[basis],
    cell: (row) => (
      <span className={row[basis] === 0 ? "text-faint" : undefined}>
        {formatCount(row[basis])}
        {basis === "inferred" && row.inferred > 0 && <InferredMark of="stop" />}
      </span>
    ),
  };
}

function idOf({ leg, stop }: Pick<Row, "leg" | "stop">): string {
  return legKey(leg) + stop;
}

function merged(stops: readonly LegStopRow[]): Row[] {
  const rows = new Map<string, Row>();
  for (const { basis, dispatches, ...key } of stops) {
    rows.set(idOf(key), { ...key, reported: 0, inferred: 0, ...rows.get(idOf(key)), [basis]: dispatches });
  }
  return [...rows.values()].toSorted((a, b) => b.reported + b.inferred - a.reported - a.inferred);
}

const FIGURES: Column<ReachRow>[] = [
  {
    id: "reached",
    header: "Reached",
    meaning: "Dispatches that made this attempt.",
    cell: ({ reached }) => formatCount(reached),
  },
  {
    id: "answered",
    header: "Answered",
    meaning: "Dispatches that this attempt answered. Past the first, these are the rescued.",
    cell: (row) => <CountLink count={row.answered} filters={{ ...endingAt(row), outcome: ["ok"] }} />,
  },
  {
    id: "stopped",
    header: "Stopped",
    meaning: "Failed or cancelled dispatches whose last attempt this was.",
    cell: (row) => <CountLink count={row.stopped} filters={{ ...endingAt(row), outcome: ["failed", "cancelled"] }} />,
  },
  {
    id: "share",
    header: "Share answered",
    meaning: "Of those that reached it: answered, then stopped. The rest went on to another attempt.",
    style: `${FIGURE_COLUMN} w-full`,
    cell: ({ attempt, reached, answered, stopped }) => (
      <ShareCell
        share={answered / reached}
        parts={[
          { swatch: TONES[attempt === 1 ? "ok" : "rescued"].swatch, count: answered },
          { swatch: TONES.failed.swatch, count: stopped },
        ]}
        total={reached}
        className="min-w-14 flex-1"
      />
    ),
  },
];

function ReachPanel({ request }: { request: Request<RetriesReply> }) {
  return (
    <Panel title="What each attempt rescues" aside={<SimulatorLink />}>
      <Loaded request={request} what="the attempts" height="h-71">
        {({ reach }) => (
          <DataTable
            name="reach"
            label="Reach by attempt"
            columns={[
              {
                id: "attempt",
                header: "Attempt",
                style: TEXT_COLUMN,
                cell: (row) => <AttemptLink row={row} reach={reach} />,
              },
              ...FIGURES,
            ]}
            rows={reach}
            rowId={({ attempt }) => String(attempt)}
            most={6}
            empty={<EmptyState title="No attempt was sent" className="h-40" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function AttemptLink({ row, reach }: { row: ReachRow; reach: ReachRow[] }) {
  const attempts = reach.filter(({ attempt }) => attempt >= row.attempt).map(({ attempt }) => String(attempt));
  return <RowLink href={useView().dispatchesHref({ attempts })}>Attempt {row.attempt}</RowLink>;
}

function endingAt({ attempt }: ReachRow): Filters {
  return { attempts: [String(attempt)] };
}

const LIMITS = { event: [...LIMIT_EVENTS] };

function LimitsPanel() {
  const pages = usePages<EventReply>("events", { ...LIMITS, limit: "10" });
  return (
    <Panel title="Limit events" aside={<NewRows pages={pages} />}>
      <Loaded request={pages.request} what="the limit events" height="h-52">
        {() =>
          pages.rows.length === 0 ? (
            <EmptyState title="No limit was hit" detail="No session reported a limit, a spend ceiling or a deadline." />
          ) : (
            <EventTable label="Limits that sessions hit" events={pages.rows} withSession />
          )
        }
      </Loaded>
      <LoadMore pages={pages} />
    </Panel>
  );
}
