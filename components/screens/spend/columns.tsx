import { ShareBar } from "@/components/shared/charts/parts";
import { ListLink } from "@/components/shared/filter/links";
import type { Period } from "@/components/shared/filter/range";
import { KnownSpend, Money, sortableUsd, Unknown } from "@/components/shared/ledger/values";
import { type Column, countColumn } from "@/components/shared/tables/data-table";
import { formatCount, formatUsdInColumn } from "@/lib/base/numbers";
import type { FilterInput } from "@/lib/contract/filter";
import type { Totals } from "@/lib/contract/schemas/totals";
import { uncostedAttempts } from "@/lib/contract/totals";
import { Estimate, KINDS, Wasted } from "./amounts";

/** A row of spend, with what narrows the view to its dispatches: a filter, a period, or both. */
export interface SpendRow {
  totals: Totals;
  behind: FilterInput;
  period?: Period;
}

export function spendColumns<Row extends SpendRow>(highestUsd: number): Column<Row>[] {
  const ofKind = (id: keyof typeof KINDS) => ({ id, header: KINDS[id].label, meaning: KINDS[id].meaning });
  return [
    {
      ...ofKind("known"),
      sortBy: ({ totals }) => sortableUsd(totals.spend.known_usd),
      cell: ({ totals }) => (
        <span className="flex items-center justify-end gap-2">
          <KnownSpend totals={totals} />
          <ShareBar
            parts={[{ swatch: KINDS.known.swatch, count: Number(totals.spend.known_usd) }]}
            total={highestUsd}
            className={totals.spend.known_usd === null ? "hatched w-14" : "w-14"}
          />
        </span>
      ),
    },
    countColumn("dispatches", "Dispatches", ({ totals }) => totals.dispatches),
    {
      id: "each",
      header: "Per dispatch",
      meaning: "Known spend, divided by dispatches.",
      sortBy: ({ totals }) => usdPerDispatch(totals),
      cell: ({ totals }) => (
        <Money
          usd={usdPerDispatch(totals)?.toFixed(12) ?? null}
          atLeast={uncostedAttempts(totals) > 0}
          format={formatUsdInColumn}
        />
      ),
    },
    {
      ...ofKind("wasted"),
      sortBy: ({ totals }) => sortableUsd(totals.spend.wasted_usd),
      cell: ({ totals, behind, period }) => (
        <ListLink period={period} filters={{ ...behind, ...KINDS.wasted.behind }}>
          <Wasted totals={totals} />
        </ListLink>
      ),
    },
    {
      ...ofKind("estimated"),
      sortBy: ({ totals }) => sortableUsd(totals.spend.estimated_usd),
      cell: ({ totals, behind, period }) => (
        <ListLink period={period} filters={{ ...behind, ...KINDS.estimated.behind }}>
          <Estimate usd={totals.spend.estimated_usd} />
        </ListLink>
      ),
    },
    {
      ...ofKind("unpriced"),
      header: "Unpriced attempts",
      sortBy: ({ totals }) => totals.spend.unpriced,
      cell: ({ totals: { spend }, behind, period }) =>
        spend.unpriced === 0 ? (
          <span className="text-faint">0</span>
        ) : (
          <ListLink period={period} filters={{ ...behind, ...KINDS.unpriced.behind }}>
            <Unknown>{formatCount(spend.unpriced)}</Unknown>
          </ListLink>
        ),
    },
  ];
}

function usdPerDispatch({ spend, dispatches }: Totals): number | null {
  return spend.known_usd === null ? null : Number(spend.known_usd) / dispatches;
}
