import { useApi } from "@/components/api/use-api";
import { useView } from "@/components/view/use-view";
import { DAY_MS } from "@/lib/time-units";
import type { Rows, SeriesRow } from "@/lib/wire/totals";
import { bucketFor } from "./buckets";

// One record dated 1970 must not ask for twenty thousand empty days.
const LONGEST_FILLED_MS = 1000 * DAY_MS;

export function useSeries(mostBars?: number) {
  const { filter, range } = useView();
  return useApi<Rows<SeriesRow>>("series", {
    ...filter,
    bucket: bucketFor(range, mostBars),
    tz: Intl.DateTimeFormat().resolvedOptions().timeZone,
    fill: String(range.toMs - range.fromMs <= LONGEST_FILLED_MS),
  });
}
