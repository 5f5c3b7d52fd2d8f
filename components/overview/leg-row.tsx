import Link from "next/link";
import { ShareBar } from "@/components/charts/share-bar";
import { Duration } from "@/components/ledger/duration";
import { LegName } from "@/components/ledger/leg-name";
import { Money } from "@/components/ledger/money";
import { TONES } from "@/components/ledger/tones";
import { legOfKey, onLeg } from "@/components/view/leg-filter";
import { useView } from "@/components/view/use-view";
import { formatCount, formatPercent } from "@/lib/format/numbers";
import { type BreakdownRow, failedAttempts, uncostedAttempts } from "@/lib/wire/totals";

const UNSUCCESSFUL = ["failed", "unknown"] as const;

export function LegRow({ row }: { row: BreakdownRow }) {
  const { dispatchesHref } = useView();
  const leg = legOfKey(row);
  const parts = UNSUCCESSFUL.map((name) => ({ swatch: TONES[name].swatch, count: row.settlements[name] }));
  return (
    <tr className="relative hover:bg-canvas">
      <th scope="row" className="w-full min-w-44 max-w-0">
        <Link href={dispatchesHref(onLeg(leg))} prefetch={false} className="block after:absolute after:inset-0">
          <LegName leg={leg} />
        </Link>
      </th>
      <td className="text-right">{formatCount(row.attempts)}</td>
      <td className="text-right">
        <Link
          href={dispatchesHref({ ...onLeg(leg), settlement: [...UNSUCCESSFUL] })}
          prefetch={false}
          className="link relative"
        >
          {formatCount(failedAttempts(row))}
        </Link>
      </td>
      <td>
        <span className="flex items-center justify-end gap-2">
          <ShareBar parts={parts} total={row.attempts} className="w-14" />
          <span className="w-11 text-right tabular-nums">{formatPercent(failedAttempts(row) / row.attempts)}</span>
        </span>
      </td>
      <td className="text-right">
        <Duration ms={row.latency_ms.p95} />
      </td>
      <td className="text-right">
        <Money usd={row.spend.known_usd} atLeast={uncostedAttempts(row) > 0} />
      </td>
    </tr>
  );
}
