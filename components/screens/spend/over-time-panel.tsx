import { parseAsStringLiteral, useQueryStates } from "nuqs";
import { AlertButton } from "@/components/shared/alerts/alert-button";
import { STARTS } from "@/components/shared/alerts/rules";
import { bucketFor, bucketLabel, periodOf } from "@/components/shared/charts/buckets";
import { LegendItem } from "@/components/shared/charts/parts";
import { PerBucket, useSeries } from "@/components/shared/charts/series";
import { periodChoice } from "@/components/shared/filter/range";
import { useView } from "@/components/shared/filter/use-view";
import { type Column, DataTable, NAME_COLUMN } from "@/components/shared/tables/data-table";
import { Segmented } from "@/components/shared/ui/fields";
import { RowLink } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import type { SeriesRow } from "@/lib/contract/schemas/totals";
import type { SeriesBucket } from "@/lib/contract/totals";
import { KINDS } from "./amounts";
import { spendColumns } from "./columns";
import { SpendChart, tallestUsd } from "./spend-chart";

const LEGEND = [KINDS.known, KINDS.wasted, KINDS.estimated, { label: "Some cost unknown", swatch: "hatched" }];
const BUCKETS = [
  { value: "auto", label: "Auto" },
  { value: "day", label: "Day" },
  { value: "week", label: "Week" },
  { value: "month", label: "Month" },
] as const;
const FORMS = [
  { value: "chart", label: "Chart" },
  { value: "table", label: "Table" },
] as const;
const PARSERS = {
  per: parseAsStringLiteral(BUCKETS.map(({ value }) => value)).withDefault("auto"),
  as: parseAsStringLiteral(FORMS.map(({ value }) => value)).withDefault("chart"),
};

export function OverTimePanel() {
  const { range } = useView();
  const [state, setState] = useQueryStates(PARSERS, { history: "push" });
  const bucket = state.per === "auto" ? bucketFor(range) : state.per;
  const aside = (
    <>
      {state.as === "chart" &&
        LEGEND.map(({ label, swatch }) => (
          <LegendItem key={label} swatch={swatch}>
            {label}
          </LegendItem>
        ))}
      <Segmented label="Per" value={state.per} options={BUCKETS} onChange={(per) => setState({ per })} />
      <Segmented label="Show as" value={state.as} options={FORMS} onChange={(as) => setState({ as })} />
      <AlertButton when={STARTS.spend_growth} />
    </>
  );
  return (
    <Panel title={<PerBucket bucket={bucket}>Spend over time</PerBucket>} aside={aside}>
      <Loaded request={useSeries(bucket)} what="the spend over time" height="h-56">
        {({ rows }) =>
          state.as === "table" ? (
            <PeriodTable series={rows} bucket={bucket} />
          ) : (
            <div className="pr-4 pb-2 pl-2">
              <SpendChart
                label="Spend over time"
                bars={rows.map((totals) => ({ start: totals.start, totals }))}
                highestUsd={tallestUsd(rows)}
                height={216}
                bucket={bucket}
              />
            </div>
          )
        }
      </Loaded>
    </Panel>
  );
}

function PeriodTable({ series, bucket }: { series: SeriesRow[]; bucket: SeriesBucket }) {
  const { range, dispatchesHref } = useView();
  const rows = series
    .filter(({ dispatches }) => dispatches > 0)
    .map((totals) => ({ totals, behind: {}, period: periodOf(totals, bucket, range) }));
  const period: Column<(typeof rows)[number]> = {
    id: "period",
    header: "Period",
    style: `${NAME_COLUMN} min-w-44`,
    sortBy: ({ period }) => period.fromMs,
    cell: ({ totals, period }) => (
      <RowLink href={dispatchesHref({}, periodChoice(period))}>{bucketLabel(totals.start, bucket, range)}</RowLink>
    ),
  };
  return (
    <DataTable
      name="periods"
      label="Spend by period"
      columns={[period, ...spendColumns(Math.max(...series.map(({ spend }) => Number(spend.known_usd))))]}
      rows={rows}
      rowId={({ totals }) => totals.start}
      firstSort="period"
      most={12}
    />
  );
}
