import clsx from "clsx";
import type { ReactNode } from "react";
import { HatchPattern } from "@/components/shared/charts/parts";
import { useWidth } from "@/components/shared/charts/pointer";
import { CountLink } from "@/components/shared/filter/links";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { TONES } from "@/components/shared/ledger/tones";
import { LegName } from "@/components/shared/ledger/values";
import { type Column, DataTable } from "@/components/shared/tables/data-table";
import { Link, RowLink } from "@/components/shared/ui/link";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCount, formatPercent } from "@/lib/base/numbers";
import { type FilterInput, moveValue } from "@/lib/contract/filter";
import type { FallbackRow } from "@/lib/contract/schemas/spend";
import type { Rows } from "@/lib/contract/totals";
import { legKey, legName } from "@/lib/core/ledger/leg";
import type { Leg } from "@/lib/core/ledger/words";
import { type FlowNode, flowOf, type Ribbon } from "./flow";

const MOST_DRAWN = 8;
const LEG_COLUMN = "w-1/2 min-w-40 max-w-0";

const COLUMNS: Column<FallbackRow>[] = [
  { id: "from", header: "From", style: LEG_COLUMN, cell: (row) => <RouteLink row={row} /> },
  { id: "to", header: "To", style: LEG_COLUMN, cell: ({ to }) => <LegName leg={to} /> },
  {
    id: "fallbacks",
    header: "Dispatches",
    sortBy: (row) => row.dispatches,
    cell: (row) => <CountLink count={row.dispatches} filters={row.filter} />,
  },
  {
    id: "answered",
    header: "Answered there",
    meaning: "The share whose last attempt on the new leg succeeded.",
    sortBy: (row) => row.dispatches_ended.ok / row.dispatches,
    cell: (row) => formatPercent(row.dispatches_ended.ok / row.dispatches),
  },
  {
    id: "failed",
    header: "Failed in the end",
    meaning: "Those whose dispatch failed, after any further fallback.",
    sortBy: (row) => row.dispatches_failed,
    cell: (row) => <CountLink count={row.dispatches_failed} filters={{ ...row.filter, outcome: ["failed"] }} />,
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

function RouteLink({ row }: { row: FallbackRow }) {
  return (
    <RowLink href={useView().dispatchesHref(row.filter)}>
      <LegName leg={row.from} />
    </RowLink>
  );
}

function behind({ row, settlement }: Ribbon): FilterInput {
  return settlement ? { move: [moveValue(row.from, row.to, settlement)] } : row.filter;
}

const NODE_PX = 6;
const THINNEST_PX = 1.5;

/** The table under it has the same figures and links, for the keyboard and for screen readers. */
function FlowChart({ rows }: { rows: FallbackRow[] }) {
  const { dispatchesHref } = useView();
  const [widthPx, measured] = useWidth();
  const { origins, targets, endings, ribbons, heightPx } = flowOf(rows);
  const [middle, right] = [widthPx * 0.46, widthPx - NODE_PX];
  return (
    <div aria-hidden className="px-4 pb-4 text-xs">
      <p className="grid grid-cols-[46%_1fr_auto] text-faint">
        <span>From</span>
        <span>To</span>
        <span>How it ended</span>
      </p>
      <div ref={measured} className="relative" style={{ height: heightPx + THINNEST_PX }}>
        <svg aria-hidden="true" className="size-full">
          <HatchPattern />
          {ribbons.map((ribbon) => (
            <Link key={ribbon.id} href={dispatchesHref(behind(ribbon))} tabIndex={-1}>
              <title>{titleOf(ribbon)}</title>
              <path
                d={ribbon.settlement ? pathOf(ribbon, middle + NODE_PX, right) : pathOf(ribbon, NODE_PX, middle)}
                fill={TONES[ribbon.settlement ?? "cancelled"].fill}
                className={clsx("hover:opacity-70", ribbon.settlement !== "unknown" && "opacity-35")}
              />
            </Link>
          ))}
        </svg>
        {origins.map((node) => (
          <Node key={node.id} node={node} place="left-0 w-[44%]" swatch="bg-soft">
            <NodeLeg leg={node.subject} />
          </Node>
        ))}
        {targets.map((node) => (
          <Node key={node.id} node={node} place="left-[46%] w-[38%]" swatch="bg-soft">
            <NodeLeg leg={node.subject} />
          </Node>
        ))}
        {endings.map((node) => (
          <Node key={node.id} node={node} place="right-0 items-end *:max-w-none" swatch={TONES[node.subject].swatch}>
            {TONES[node.subject].label}
          </Node>
        ))}
      </div>
    </div>
  );
}

/** On a phone the provider goes above the model, since one line has room for only one of them. */
function NodeLeg({ leg }: { leg: Leg }) {
  return (
    <span className="min-w-0 max-sm:text-2xs max-sm:leading-3 max-sm:[&>*>:first-child]:block">
      <LegName leg={leg} />
    </span>
  );
}

function Node({
  node,
  place,
  swatch,
  children,
}: {
  node: FlowNode<unknown>;
  place: string;
  swatch: string;
  children: ReactNode;
}) {
  return (
    <div style={{ top: node.y }} className={clsx("pointer-events-none absolute -mt-7 flex sm:-mt-5 flex-col", place)}>
      <p className="-mx-1 mb-0.5 flex h-6.5 w-fit max-w-full items-end sm:h-4.5 sm:items-center gap-1.5 rounded-sm bg-surface/80 px-1">
        {children}
        <span className="font-medium tabular-nums">{formatCount(node.count)}</span>
      </p>
      <span style={{ width: NODE_PX, height: Math.max(THINNEST_PX, node.height) }} className={swatch} />
    </div>
  );
}

function pathOf({ fromY, toY, height }: Ribbon, left: number, right: number): string {
  const [bend, thick] = [(left + right) / 2, Math.max(THINNEST_PX, height)];
  const top = `M${left} ${fromY}C${bend} ${fromY} ${bend} ${toY} ${right} ${toY}`;
  return `${top}v${thick}C${bend} ${toY + thick} ${bend} ${fromY + thick} ${left} ${fromY + thick}Z`;
}

function titleOf({ row: { from, to }, settlement, count }: Ribbon): string {
  return `${legName(from)} to ${legName(to)}${settlement ? `, ${settlement}` : ""}: ${formatCount(count)}`;
}
