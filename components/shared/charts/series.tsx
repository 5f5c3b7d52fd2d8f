import { type Period, periodChoice } from "@/components/shared/filter/range";
import { useApi } from "@/components/shared/filter/use-api";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import type { Filters } from "@/components/shared/filter/view";
import { DAY_MS } from "@/lib/base/units";
import type { FilterInput } from "@/lib/contract/filter";
import type { KeyedSeriesRow, SeriesRow } from "@/lib/contract/schemas/totals";
import type { Rows, SeriesBucket } from "@/lib/contract/totals";
import { bucketFor } from "./buckets";

// Longer ranges get no empty buckets, or one record dated 1970 would produce twenty thousand of them.
const LONGEST_FILLED_MS = 1000 * DAY_MS;

export function useSeries(bucket?: SeriesBucket) {
  const { filter, range } = useView();
  return useApi<Rows<SeriesRow>>("series", {
    ...filter,
    bucket: bucket ?? bucketFor(range),
    tz: Intl.DateTimeFormat().resolvedOptions().timeZone,
    fill: String(range.toMs - range.fromMs <= LONGEST_FILLED_MS),
  });
}

/** A series for each value of `by`, with no row for an empty bucket. A null `narrower` sends no request. */
export function useKeyedSeries(by: string, narrower: Filters | null = {}, bucket?: SeriesBucket) {
  const { filter, range, view } = useView();
  const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return useApi<Rows<KeyedSeriesRow>>(
    "series",
    narrower && { ...filter, ...narrower, by, bucket: bucket ?? bucketFor(range), tz },
    // Old rows would mislead while new ones load, except in live mode, where only the range has moved.
    { keepPreviousData: view.live },
  );
}

/** Opens the dispatches behind a bar. */
export function useOpenPeriod(narrower: FilterInput = {}): (period: Period) => void {
  const { dispatchesHref } = useView();
  const navigate = useNavigate();
  return (period) => navigate(dispatchesHref(narrower, periodChoice(period)));
}

/** The title of a chart over time, with the length of its buckets. */
export function PerBucket({ bucket, children }: { bucket?: SeriesBucket; children: string }) {
  const { range } = useView();
  return (
    <>
      {children}{" "}
      <span className="ml-1 font-normal text-faint text-xs">
        per {(bucket ?? bucketFor(range)).replace("15m", "15 minutes")}
      </span>
    </>
  );
}
