import { formatExactUsd, formatUsd } from "@/components/format/numbers";
import type { Usd } from "@/lib/ledger/money";
import { AtLeast } from "./at-least";
import { Unknown } from "./unknown";

export function Money({ usd, atLeast = false }: { usd: Usd | null; atLeast?: boolean }) {
  if (usd === null) return <Unknown />;
  return (
    <span className="whitespace-nowrap" title={formatExactUsd(usd)}>
      {atLeast && <AtLeast />}
      {formatUsd(usd)}
    </span>
  );
}
