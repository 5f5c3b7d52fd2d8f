import { useApi } from "@/components/api/use-api";
import { useView } from "@/components/view/use-view";
import type { Filters } from "@/components/view/view";
import type { KeyedSeriesRow, Rows } from "@/lib/wire/totals";
import { bucketFor } from "./buckets";

/** A series for each value of `by`, with no row for an empty bucket. Null for `narrower` holds the request back. */
export function useKeyedSeries(by: string, narrower: Filters | null = {}, mostBars?: number) {
  const { filter, range, view } = useView();
  const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return useApi<Rows<KeyedSeriesRow>>(
    "series",
    narrower && { ...filter, ...narrower, by, bucket: bucketFor(range, mostBars), tz },
    // Rows of other keys or buckets would mislead. In live mode the range moves every minute, and they must stay.
    { keepPreviousData: view.live },
  );
}
