import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/time-units";
import type { Totals } from "./schemas/totals";

export type * from "./schemas/totals";

export const SERIES_BUCKETS = ["minute", "15m", "hour", "day"] as const;
export type SeriesBucket = (typeof SERIES_BUCKETS)[number];

export const BUCKET_MS: Record<SeriesBucket, number> = {
  minute: MINUTE_MS,
  "15m": 15 * MINUTE_MS,
  hour: HOUR_MS,
  day: DAY_MS,
};

export interface Rows<Row> {
  rows: Row[];
}

/** Cancelled attempts are not among them. */
export function failedAttempts({ settlements }: Totals): number {
  return settlements.failed + settlements.unknown;
}

/** The attempts whose cost is not wholly known. Above 0, known spend is a lower bound. */
export function uncostedAttempts({ spend }: Totals): number {
  return spend.unpriced + spend.unreported;
}

/** Whether wasted spend is a lower bound: an attempt that did not succeed may be among those of unknown cost. */
export function mayWasteMore(totals: Totals): boolean {
  return uncostedAttempts(totals) > 0 && totals.attempts - totals.settlements.ok > totals.spend.released;
}
