import { AlertButton } from "@/components/shared/alerts/alert-button";
import { monthlyBudget } from "@/components/shared/alerts/rules";
import { ShareBar } from "@/components/shared/charts/parts";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { formatClock, formatDay } from "@/components/shared/format/times";
import { Money, Unknown } from "@/components/shared/ledger/values";
import { type Column, DataTable, NAME_COLUMN, TEXT_COLUMN } from "@/components/shared/tables/data-table";
import { Button } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatUsd } from "@/lib/base/numbers";
import { listPath, subjectName } from "@/lib/contract/alerts";
import type { Budget } from "@/lib/contract/schemas/alert";
import type { Rows } from "@/lib/contract/totals";

function projected(usd: number | null, { at_least }: Budget) {
  return usd === null ? <Unknown>cannot tell yet</Unknown> : <Money usd={usd.toFixed(6)} atLeast={at_least} />;
}

const COLUMNS: Column<Budget>[] = [
  {
    id: "name",
    header: "Budget",
    style: NAME_COLUMN,
    cell: ({ name, subject, over, tz }) => (
      <span className="block truncate" title={`This ${over} in ${tz}`}>
        {name} <span className="text-faint">{subjectName(subject) || `this ${over}`}</span>
      </span>
    ),
  },
  { id: "outlook", header: "Outlook", style: TEXT_COLUMN, cell: (budget) => <Outlook {...budget} /> },
  { id: "spent", header: "Spent", cell: (budget) => <Spent {...budget} /> },
  { id: "limit", header: "Limit", cell: ({ limit_usd }) => formatUsd(limit_usd) },
  {
    id: "burn",
    header: "Burn a day",
    meaning: "Over the last week, or for a daily budget the last day.",
    cell: (budget) => projected(budget.burn_usd_per_day, budget),
  },
  {
    id: "forecast",
    header: "Forecast",
    meaning: "At the end of the day or month, if that burn holds.",
    cell: (budget) => projected(budget.forecast_usd, budget),
  },
];

/** Each budget has a filter and a period of its own, so the screen's do not apply. */
export function BudgetsPanel() {
  const request = useApi<Rows<Budget>>("budgets", {});
  const aside = (
    <>
      {request.data && (request.data.rows.length === 0 ? "None yet" : "Each has its own filter and period")}
      <AlertButton when={monthlyBudget()} trigger={<Button className="text-ink">Set a budget</Button>} />
    </>
  );
  const rowId = ({ alert_id, subject }: Budget) => alert_id + subjectName(subject);
  return (
    <Panel title="Budgets" aside={aside}>
      <Loaded request={request} what="the budgets" height="min-h-17 grid">
        {({ rows }) =>
          rows.length > 0 && (
            <DataTable name="budgets" label="Budget list" columns={COLUMNS} rows={rows} rowId={rowId} most={5} />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Spent({ spent_usd, limit_usd, at_least, filter }: Budget) {
  const swatch = Number(spent_usd) > limit_usd ? "bg-failed" : "bg-accent";
  return (
    <span className="flex items-center justify-end gap-2">
      <ShareBar parts={[{ swatch, count: Number(spent_usd) }]} total={limit_usd} className="w-20" />
      <Link href={listPath(useView().project.name, filter)} className="link">
        <Money usd={spent_usd} atLeast={at_least} />
      </Link>
    </span>
  );
}

function Outlook({ spent_usd, limit_usd, at_least, forecast_usd, runs_out_at: end, over }: Budget) {
  if (Number(spent_usd) > limit_usd) return <span className="text-failed-ink">Over the limit</span>;
  if (end) {
    const when = over === "day" ? formatClock(end) : formatDay(end);
    return (
      <span className="text-rescued-ink">
        Runs out {at_least ? "by" : "around"} {when}
      </span>
    );
  }
  if (at_least) return <span className="text-soft">Known spend fits</span>;
  return <span className="text-soft">{forecast_usd === null ? "Within the limit" : "On course"}</span>;
}
