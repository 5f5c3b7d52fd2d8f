import { useState } from "react";
import { CountLink, LegLink, ListLink } from "@/components/shared/filter/links";
import { sortableUsd, Unknown } from "@/components/shared/ledger/values";
import { gapInWords } from "@/components/shared/ledger/words";
import { GapButton } from "@/components/shared/prices/price-dialog";
import { type Column, countColumn, DataTable } from "@/components/shared/tables/data-table";
import { EmptyState, Loaded, type Request } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCompact, plural } from "@/lib/base/numbers";
import type { SpendReply, UnknownSpendRow } from "@/lib/contract/schemas/spend";
import { legKey } from "@/lib/core/ledger/leg";
import { Estimate, UNCOSTED } from "./amounts";

const UNREPORTED = {
  no_usage: "Succeeded, but reported no usage",
  cancelled: "Cancelled, and may have been billed",
  unsettled: "Broke off, and may have been billed",
};

function whyUnknown({ cause, subject }: UnknownSpendRow): string {
  const isUnreported = cause === "no_usage" || cause === "cancelled" || cause === "unsettled";
  return isUnreported ? UNREPORTED[cause] : gapInWords({ cause, subject });
}

export function UnknownPanel({ request }: { request: Request<SpendReply> }) {
  const [saved, setSaved] = useState("");
  const attempts = request.data?.unknown.reduce((sum, row) => sum + row.attempts, 0);
  const aside = (
    <>
      <span role="status" className="wrap-anywhere text-ok-ink empty:absolute">
        {saved}
      </span>
      {attempts ? (
        <ListLink filters={UNCOSTED}>
          <Unknown>{`${plural(attempts, "attempt")} of unknown cost`}</Unknown>
        </ListLink>
      ) : null}
    </>
  );
  return (
    <Panel title="What is unknown, and why" aside={aside}>
      <Loaded request={request} what="the unknown spend" height="h-62">
        {({ unknown }) => (
          <DataTable
            name="unknown"
            label="Unknown spend"
            columns={columnsWith(setSaved)}
            rows={unknown}
            rowId={({ leg, cause, subject }) => `${legKey(leg)} ${cause} ${subject}`}
            firstSort="attempts"
            most={5}
            empty={
              <EmptyState
                title="Nothing is unknown"
                detail="Every attempt is priced, or was refused before generation."
              />
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}

function columnsWith(onSaved: (notice: string) => void): Column<UnknownSpendRow>[] {
  return [
    {
      id: "leg",
      header: "Leg",
      style: "w-[35%] min-w-40 max-w-0",
      cell: (row) => <LegLink leg={row.leg} filters={row.filter} />,
    },
    {
      id: "why",
      header: "Why",
      style: "w-[65%]",
      cell: (row) => (
        <span className="flex items-center justify-between gap-x-3 gap-y-1 py-1 text-soft max-sm:flex-col max-sm:items-start max-sm:py-2">
          <span className="wrap-anywhere min-w-40 whitespace-normal">{whyUnknown(row)}</span>
          <GapButton leg={row.leg} cause={row.cause} subject={row.subject} onSaved={onSaved} />
        </span>
      ),
    },
    {
      ...countColumn("attempts", "Attempts", (row) => row.attempts),
      cell: (row) => <CountLink count={row.attempts} filters={row.filter} />,
    },
    {
      id: "tokens",
      header: "Tokens",
      sortBy: ({ tokens }) => tokens,
      cell: ({ tokens }) => (tokens === null ? <Unknown /> : formatCompact(tokens)),
    },
    {
      id: "estimate",
      header: "Estimate",
      sortBy: ({ estimated_usd }) => sortableUsd(estimated_usd),
      cell: ({ estimated_usd }) => <Estimate usd={estimated_usd} />,
    },
  ];
}
