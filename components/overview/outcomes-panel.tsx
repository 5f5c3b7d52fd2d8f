import Link from "next/link";
import { useRouter } from "next/navigation";
import { BUCKET_NAMES, bucketFor } from "@/components/charts/buckets";
import { OutcomeChart } from "@/components/charts/outcome-chart";
import { OUTCOME_BANDS, type OutcomeBand, outcomeCounts } from "@/components/charts/outcome-counts";
import { useSeries } from "@/components/charts/use-series";
import { formatCount } from "@/components/format/numbers";
import { ToneLabel } from "@/components/ledger/tone-label";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { RETRY_REASONS } from "@/components/view/facets";
import { periodChoice } from "@/components/view/range";
import { useView } from "@/components/view/use-view";
import type { Filters } from "@/components/view/view";
import type { Totals } from "@/lib/wire/totals";

const BEHIND: Record<OutcomeBand, Filters> = {
  ok: { outcome: ["ok"], reason: ["initial"], settlement: ["ok"] },
  rescued: { outcome: ["ok"], reason: RETRY_REASONS },
  failed: { outcome: ["failed"] },
  cancelled: { outcome: ["cancelled"] },
  open: { outcome: ["open"] },
};

export function OutcomesPanel({ totals }: { totals: Totals | undefined }) {
  const { range, href, dispatchesHref } = useView();
  const router = useRouter();
  const series = useSeries();
  const counts = totals && outcomeCounts(totals);
  const legend = OUTCOME_BANDS.toReversed().map(
    (band) =>
      counts &&
      counts[band] > 0 && (
        <Link key={band} href={dispatchesHref(BEHIND[band])} prefetch={false} className="flex gap-1.5 hover:text-ink">
          <ToneLabel tone={band} />
          <span className="text-ink tabular-nums">{formatCount(counts[band])}</span>
        </Link>
      ),
  );
  const title = (
    <>
      Dispatches over time{" "}
      <span className="ml-1 font-normal text-faint text-xs">per {BUCKET_NAMES[bucketFor(range)]}</span>
    </>
  );
  return (
    <Panel title={title} aside={legend}>
      <Loaded request={series} what="the chart" height="h-66">
        {({ rows }) => (
          <div className="pr-4 pb-2 pl-2">
            <OutcomeChart
              rows={rows}
              height={256}
              onPick={(period) => router.push(href("/dispatches", periodChoice(period)))}
            />
          </div>
        )}
      </Loaded>
    </Panel>
  );
}
