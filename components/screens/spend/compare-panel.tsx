import { ChevronDown } from "lucide-react";
import { parseAsArrayOf, parseAsString, useQueryStates } from "nuqs";
import { bucketFor } from "@/components/shared/charts/buckets";
import { PerBucket, useKeyedSeries, useSeries } from "@/components/shared/charts/series";
import { facetOf } from "@/components/shared/filter/facets";
import { ListLink } from "@/components/shared/filter/links";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { KnownSpend, LegName } from "@/components/shared/ledger/values";
import { type Column, DataTable, NAME_COLUMN } from "@/components/shared/tables/data-table";
import { Button } from "@/components/shared/ui/button";
import { Segmented } from "@/components/shared/ui/fields";
import { RowLink } from "@/components/shared/ui/link";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { Menu, MenuCheck } from "@/components/shared/ui/menu";
import { Panel } from "@/components/shared/ui/panel";
import { TAG_PREFIX } from "@/lib/contract/filter";
import type { BreakdownRow } from "@/lib/contract/schemas/totals";
import type { Rows } from "@/lib/contract/totals";
import { spendColumns } from "./columns";
import { filterFor, type Group, groupIdOf, groupsOf } from "./groups";
import { SpendChart, tallestUsd } from "./spend-chart";

const SPLITS = [
  { value: "leg", label: "Leg" },
  { value: "purpose", label: "Purpose" },
  { value: "runtime", label: "Runtime" },
  { value: "session", label: "Session" },
];
const CHARTED_AT_FIRST = 3;
const MOST_GROUPS = 100;
const PARSERS = { by: parseAsString.withDefault("leg"), compare: parseAsArrayOf(parseAsString) };

export function ComparePanel() {
  const { filter, view, range } = useView();
  const [state, setState] = useQueryStates(PARSERS, { history: "push" });
  const by = state.by.startsWith(TAG_PREFIX) || SPLITS.some(({ value }) => value === state.by) ? state.by : "leg";
  const request = useApi<Rows<BreakdownRow>>(
    "breakdown",
    { ...filter, by, order: "costliest", limit: String(MOST_GROUPS) },
    { keepPreviousData: view.live },
  );
  const tags = useApi<Rows<{ key: string }>>("tags", filter).data?.rows ?? [];
  const splitBy = (next: string) => setState({ by: next, compare: null });

  const groups = groupsOf(request.data?.rows ?? []);
  const charted = groups.filter(({ id }, index) => state.compare?.includes(id) ?? index < CHARTED_AT_FIRST);

  function toggle(id: string) {
    const compare = groups.filter((group) => charted.includes(group) !== (group.id === id));
    setState({ compare: compare.map((group) => group.id) });
  }

  const tagTrigger = (
    <Button variant={by.startsWith(TAG_PREFIX) ? "plain" : "quiet"} className="max-w-48">
      <span className="truncate">{by.startsWith(TAG_PREFIX) ? `Tag ${by.slice(TAG_PREFIX.length)}` : "Tag"}</span>
      <ChevronDown />
    </Button>
  );
  const controls = (
    <span className="flex flex-wrap items-center gap-1 text-ink">
      {request.data?.rows.length === MOST_GROUPS && (
        <span className="mr-2 text-faint">The {MOST_GROUPS} costliest</span>
      )}
      <Segmented label="Split by" value={by} options={SPLITS} onChange={splitBy} />
      {tags.length > 0 && (
        <Menu trigger={tagTrigger}>
          {tags.map(({ key }) => (
            <MenuCheck key={key} checked={by === TAG_PREFIX + key} onSelect={() => splitBy(TAG_PREFIX + key)}>
              <span className="truncate">{key}</span>
            </MenuCheck>
          ))}
        </Menu>
      )}
    </span>
  );
  return (
    <Panel title={<PerBucket bucket={bucketFor(range, MOST_BARS)}>Side by side</PerBucket>} aside={controls}>
      <Loaded request={request} what="the breakdown" height="h-120">
        {() =>
          groups.length === 0 ? (
            <EmptyState title="No attempt was sent" className="h-40" />
          ) : (
            <>
              <GroupCharts by={by} groups={charted} />
              <GroupTable by={by} groups={groups} charted={charted} onToggle={toggle} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

/** A third of the width has room for fewer bars. */
const MOST_BARS = 100;

/** Below this share of the tallest bar, a group's bars are too small to read on the shared axis. */
const LEAST_READABLE = 0.2;

/** A chart for each group, on the same two axes wherever that can be read. */
function GroupCharts({ by, groups }: { by: string; groups: Group[] }) {
  const bucket = bucketFor(useView().range, MOST_BARS);
  const buckets = useSeries(bucket).data?.rows;
  const request = useKeyedSeries(by, groups.length === 0 ? null : filterFor(groups), bucket);
  if (groups.length === 0) {
    return <EmptyState title="Tick rows to chart them side by side" className="h-45.5 border-y" />;
  }
  return (
    <div className="border-y">
      <Loaded request={request} what="the charts" height="h-45">
        {({ rows }) => {
          const series = groups.map((group) => ({ group, own: rows.filter((row) => groupIdOf(row) === group.id) }));
          const highestUsd = tallestUsd(series.flatMap(({ own }) => own));
          const isSmall = (own: typeof rows) => tallestUsd(own) > 0 && tallestUsd(own) < LEAST_READABLE * highestUsd;
          return (
            <ul aria-label="Charts" className="grid grid-cols-[repeat(auto-fit,minmax(min(21rem,100%),1fr))] gap-x-2">
              {series.map(({ group, own }) => (
                <li key={group.id} aria-label={group.name} className="min-w-0 pt-3 pr-4 pb-1 pl-2">
                  <p className="mb-1 flex items-baseline justify-between gap-3 pl-2 font-medium">
                    <GroupName group={group} />
                    <ListLink filters={group.behind}>
                      <KnownSpend totals={group.totals} />
                    </ListLink>
                  </p>
                  <SpendChart
                    label={`Spend over time: ${group.name}`}
                    bars={(buckets ?? own).map(({ start }) => ({
                      start,
                      totals: own.find((row) => row.start === start),
                    }))}
                    highestUsd={isSmall(own) ? tallestUsd(own) : highestUsd}
                    height={140}
                    bucket={bucket}
                    behind={group.behind}
                  />
                  {isSmall(own) && <p className="pb-1 pl-2 text-2xs text-faint">On its own scale</p>}
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
    </div>
  );
}

interface GroupTableProps {
  by: string;
  groups: Group[];
  charted: Group[];
  onToggle: (id: string) => void;
}

function GroupTable({ by, groups, charted, onToggle }: GroupTableProps) {
  const { dispatchesHref } = useView();
  const name: Column<Group> = {
    id: "name",
    header: by === "leg" ? "Leg" : facetOf(by).label,
    style: `${NAME_COLUMN} min-w-52`,
    cell: (group) => (
      <span className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-2.5">
        <input
          type="checkbox"
          aria-label={`Chart ${group.name}`}
          checked={charted.includes(group)}
          onChange={() => onToggle(group.id)}
          className="checkbox relative z-10"
        />
        <RowLink href={dispatchesHref(group.behind)}>
          <GroupName group={group} />
        </RowLink>
      </span>
    ),
  };
  const highestUsd = Number(groups[0]?.totals.spend.known_usd);
  return (
    <DataTable
      name="groups"
      label="Spend side by side"
      columns={[name, ...spendColumns<Group>(highestUsd)]}
      rows={groups}
      rowId={({ id }) => id}
      firstSort="known"
      most={8}
    />
  );
}

function GroupName({ group: { leg, name } }: { group: Group }) {
  if (leg) return <LegName leg={leg} />;
  return (
    <span className="block truncate" title={name}>
      {name}
    </span>
  );
}
