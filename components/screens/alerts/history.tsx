import { useView } from "@/components/shared/filter/use-view";
import { LocalTime } from "@/components/shared/ledger/values";
import { type Column, DataTable, TEXT_COLUMN } from "@/components/shared/tables/data-table";
import { RowLink } from "@/components/shared/ui/link";
import { EmptyState } from "@/components/shared/ui/loaded";
import { formatDuration, plural } from "@/lib/base/numbers";
import { listPath } from "@/lib/contract/alerts";
import type { Firing } from "@/lib/contract/schemas/alert";

const COLUMNS: Column<Firing>[] = [
  { id: "fired", header: "Fired", style: TEXT_COLUMN, cell: (firing) => <FiredAt {...firing} /> },
  {
    id: "what",
    header: "Alert",
    style: "wrap-anywhere w-full min-w-72 whitespace-normal py-2",
    cell: ({ name, sentence }) => (
      <>
        {name} <span className="block text-faint text-xs">{sentence}</span>
      </>
    ),
  },
  {
    id: "lasted",
    header: "Lasted",
    cell: ({ fired_at, resolved_at }) =>
      resolved_at ? formatDuration(Date.parse(resolved_at) - Date.parse(fired_at)) : "not resolved",
  },
  { id: "notices", header: "Notices", cell: (firing) => <Deliveries {...firing} /> },
];

export function History({ firings }: { firings: Firing[] }) {
  const empty = <EmptyState title="Nothing has fired" className="pt-0" />;
  return (
    <DataTable
      name="history"
      label="Firings"
      columns={COLUMNS}
      rows={firings}
      rowId={({ id }) => id}
      most={20}
      empty={empty}
    />
  );
}

function FiredAt({ fired_at, filter }: Firing) {
  return (
    <RowLink href={listPath(useView().project.name, filter)}>
      <LocalTime at={fired_at} />
    </RowLink>
  );
}

function Deliveries({ deliveries }: Firing) {
  const stuck = deliveries.find(({ problem }) => problem);
  if (stuck) {
    return (
      <span className="ml-auto block w-44 whitespace-normal py-2 text-failed-ink text-xs">
        {stuck.state === "failed" ? "Gave up" : "Still trying"} after {plural(stuck.attempts, "attempt")}.{" "}
        {stuck.problem}
      </span>
    );
  }
  const isSending = deliveries.some(({ state }) => state === "pending");
  return <span className="text-faint">{isSending ? "sending" : `${deliveries.length || "none"} sent`}</span>;
}
