import { useApi } from "@/components/api/use-api";
import { LegName } from "@/components/ledger/leg-name";
import { type Column, DataTable, FIGURE_COLUMN } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { RowLink } from "@/components/ui/row-link";
import { CountBehind } from "@/components/view/count-behind";
import { onLeg } from "@/components/view/leg-filter";
import { useView } from "@/components/view/use-view";
import { formatCount, formatPercent } from "@/lib/format/numbers";
import { legKey } from "@/lib/ledger/leg";
import type { FallbackRow } from "@/lib/wire/spend";
import type { Rows } from "@/lib/wire/totals";
import { FELL_BACK, FlowChart } from "./flow-chart";

const MOST_DRAWN = 8;
const LEG_COLUMN = "w-1/2 min-w-40 max-w-0";

const COLUMNS: Column<FallbackRow>[] = [
  { id: "from", header: "From", style: LEG_COLUMN, cell: (row) => <RouteLink row={row} /> },
  { id: "to", header: "To", style: LEG_COLUMN, cell: ({ to }) => <LegName leg={to} /> },
  {
    id: "fallbacks",
    header: "Fallbacks",
    style: FIGURE_COLUMN,
    sortBy: ({ fallbacks }) => fallbacks,
    cell: ({ fallbacks }) => formatCount(fallbacks),
  },
  {
    id: "answered",
    header: "Answered there",
    meaning: "The share whose last attempt on the new leg succeeded.",
    style: FIGURE_COLUMN,
    sortBy: ({ ended, fallbacks }) => ended.ok / fallbacks,
    cell: ({ ended, fallbacks }) => formatPercent(ended.ok / fallbacks),
  },
  {
    id: "failed",
    header: "Failed in the end",
    meaning: "Those whose dispatch failed, after any further fallback.",
    style: FIGURE_COLUMN,
    sortBy: ({ outcomes }) => outcomes.failed,
    cell: ({ to, outcomes }) => (
      <CountBehind count={outcomes.failed} filters={{ ...onLeg(to), ...FELL_BACK, outcome: ["failed"] }} />
    ),
  },
];

export function FallbacksPanel() {
  const request = useApi<Rows<FallbackRow>>("fallbacks", useView().filter);
  const routes = request.data?.rows.length ?? 0;
  return (
    <Panel
      title="Fallbacks"
      aside={routes > MOST_DRAWN && `The chart has the ${MOST_DRAWN} busiest of ${routes} routes`}
    >
      <Loaded request={request} what="the fallbacks" height="h-72">
        {({ rows }) =>
          rows.length === 0 ? (
            <EmptyState title="No dispatch fell back" detail="Each one stayed on the leg that it began on." />
          ) : (
            <>
              <FlowChart rows={rows.slice(0, MOST_DRAWN)} />
              <DataTable
                name="fallbacks"
                label="Fallback routes"
                columns={COLUMNS}
                rows={rows}
                rowId={({ from, to }) => legKey(from) + legKey(to)}
                firstSort="fallbacks"
                most={MOST_DRAWN}
              />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

/** The filter holds for one attempt, so it finds the fallbacks to a leg from wherever they came. */
function RouteLink({ row: { from, to } }: { row: FallbackRow }) {
  return (
    <RowLink href={useView().dispatchesHref({ ...onLeg(to), ...FELL_BACK })}>
      <LegName leg={from} />
    </RowLink>
  );
}
