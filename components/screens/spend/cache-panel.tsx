import { useView } from "@/components/shared/filter/use-view";
import { Term } from "@/components/shared/ledger/labels";
import { sortableUsd, Unknown } from "@/components/shared/ledger/values";
import { type Column, countColumn, DataTable, FIGURE_COLUMN } from "@/components/shared/tables/data-table";
import { RowLink } from "@/components/shared/ui/link";
import { EmptyState, Loaded, type Request } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCompact, formatCount, plural } from "@/lib/base/numbers";
import type { CacheRow, SpendReply } from "@/lib/contract/schemas/spend";
import { SignedMoney } from "./amounts";

const SAVED = "What the cached tokens would have cost as fresh input, less what they did cost.";

const COLUMNS: Column<CacheRow>[] = [
  {
    id: "prefix",
    header: "Prompt prefix",
    style: "w-2/5 min-w-40 max-w-0",
    cell: (row) => <PrefixLink {...row} />,
  },
  countColumn("attempts", "Attempts", (row) => row.attempts),
  countColumn("cache_read_tokens", "Tokens read", (row) => row.cache_read_tokens, formatCompact),
  countColumn("cache_write_tokens", "Tokens written", (row) => row.cache_write_tokens, formatCompact),
  {
    id: "saved",
    header: "Saved",
    meaning: `${SAVED} Negative where writes went unread.`,
    style: `${FIGURE_COLUMN} min-w-28`,
    sortBy: ({ saved_usd }) => sortableUsd(saved_usd),
    cell: ({ saved_usd, unrated_attempts }) => (
      <span className={saved_usd?.startsWith("-") ? "text-failed-ink" : undefined}>
        {saved_usd !== null && unrated_attempts > 0 && (
          <span className="mr-2 text-xs">
            <Unknown>{`without ${formatCount(unrated_attempts)}`}</Unknown>
          </span>
        )}
        <SignedMoney usd={saved_usd} />
      </span>
    ),
  },
];

export function CachePanel({ request }: { request: Request<SpendReply> }) {
  const total = request.data?.cache.prefixes.length ? request.data.cache.total : null;
  const aside = total && (
    <>
      {total.unrated_attempts > 0 && (
        <Unknown>{`${plural(total.unrated_attempts, "attempt")} with no rate left out`}</Unknown>
      )}
      <span className="font-medium text-ink text-sm">
        <SignedMoney usd={total.saved_usd} />
      </span>
    </>
  );
  return (
    <Panel title={<Term meaning={SAVED}>What the cache saved</Term>} aside={aside}>
      <Loaded request={request} what="the cache's savings" height="h-52">
        {({ cache }) => (
          <DataTable
            name="cache"
            label="Savings by prefix"
            columns={COLUMNS}
            rows={cache.prefixes}
            rowId={({ prefix_digest }) => JSON.stringify(prefix_digest)}
            firstSort="saved"
            most={8}
            empty={<EmptyState title="The cache was not used" detail="No attempt reported a cache read or write." />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function PrefixLink({ prefix_digest: digest, filter }: CacheRow) {
  return (
    <RowLink href={useView().dispatchesHref(filter)}>
      {digest === null ? (
        <span className="text-faint">No prefix reported</span>
      ) : (
        <span className="block truncate font-mono text-xs">{digest}</span>
      )}
    </RowLink>
  );
}
