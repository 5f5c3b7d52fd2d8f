import { BILLED, type Filters } from "@/components/shared/filter/view";
import { Money, Unknown } from "@/components/shared/ledger/values";
import { GLOSSARY } from "@/components/shared/ledger/words";
import { formatUsd } from "@/lib/base/numbers";
import type { Totals } from "@/lib/contract/schemas/totals";
import { mayWasteMore } from "@/lib/contract/totals";
import type { Usd } from "@/lib/core/ledger/money";

interface Kind {
  label: string;
  meaning: string;
  swatch: string;
  behind: Filters;
}

/** The four kinds of spend. They overlap or differ in certainty, so they are never summed. */
export const KINDS = {
  known: {
    label: "Known",
    meaning: GLOSSARY.spend,
    swatch: "bg-accent/70",
    behind: BILLED,
  },
  wasted: {
    label: "Wasted",
    meaning: "The part of known spend that went on attempts that did not succeed.",
    swatch: "bg-failed",
    behind: { ...BILLED, settlement: ["failed", "cancelled", "unknown"] },
  },
  estimated: {
    label: "Estimated",
    meaning: "A guess for what could not be priced, where the record supports one. It is never a part of known spend.",
    swatch: "bg-cancelled",
    behind: { billing: ["unpriced", "unreported"] },
  },
  unpriced: {
    label: "Unpriced",
    meaning: "Attempts with a count, a tier or a model that Legwork cannot price. Only a part of their cost is known.",
    swatch: "hatched",
    behind: { billing: ["unpriced"] },
  },
} satisfies Record<string, Kind>;

export const UNCOSTED: Filters = { billing: ["unpriced", "unreported"] };

export function Estimate({ usd }: { usd: Usd | null }) {
  if (usd === null) return <Unknown>no estimate</Unknown>;
  if (Number(usd) === 0) return <Money usd={usd} />;
  return (
    <span className="whitespace-nowrap">
      <span className="font-normal text-faint text-xs tracking-normal">about </span>
      {formatUsd(usd)}
    </span>
  );
}

/** A difference, which may be negative. */
export function SignedMoney({ usd, plus = false }: { usd: Usd | null; plus?: boolean }) {
  return (
    <span className="whitespace-nowrap">
      {usd?.startsWith("-") && "−"}
      {plus && Number(usd) > 0 && "+"}
      <Money usd={usd?.replace("-", "") ?? null} />
    </span>
  );
}

export function Wasted({ totals }: { totals: Totals }) {
  const atLeast = mayWasteMore(totals);
  // "At least $0.00" would say nothing, and look like zero.
  if (atLeast && totals.spend.wasted_usd === "0") return <Unknown>none known</Unknown>;
  return <Money usd={totals.spend.wasted_usd} atLeast={atLeast} />;
}
