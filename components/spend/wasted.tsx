import { Money } from "@/components/ledger/money";
import { Unknown } from "@/components/ledger/unknown";
import { mayWasteMore, type Totals } from "@/lib/wire/totals";

export function Wasted({ totals }: { totals: Totals }) {
  const atLeast = mayWasteMore(totals);
  // "At least $0.00" would say nothing, and look like zero.
  if (atLeast && totals.spend.wasted_usd === "0") return <Unknown>none known</Unknown>;
  return <Money usd={totals.spend.wasted_usd} atLeast={atLeast} />;
}
