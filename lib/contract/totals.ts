import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/base/units";
import type { Totals } from "./schemas/totals";

export const SERIES_BUCKETS = ["minute", "15m", "hour", "day", "week", "month"] as const;
export type SeriesBucket = (typeof SERIES_BUCKETS)[number];

/** From a day up, a bucket follows the calendar, and this is only its usual length. A week begins on Monday. */
export const BUCKET_MS: Record<SeriesBucket, number> = {
  minute: MINUTE_MS,
  "15m": 15 * MINUTE_MS,
  hour: HOUR_MS,
  day: DAY_MS,
  week: 7 * DAY_MS,
  month: 30 * DAY_MS,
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

/** Estimates that add less than this share to known spend do not change the picture. */
const MUCH_ESTIMATED = 0.05;

type Spend = Pick<Totals["spend"], "known_usd" | "estimated_usd">;

/** The same two amounts, from a simulation's figures. */
export function spendIn({
  spend_usd,
  estimated_usd,
}: {
  spend_usd: string | null;
  estimated_usd: string | null;
}): Spend {
  return { known_usd: spend_usd, estimated_usd };
}

/** Known and estimated spend together, or null if neither has a figure. */
export function wholeSpend({ known_usd: known, estimated_usd: estimated }: Spend): number | null {
  return known === null && estimated === null ? null : Number(known) + Number(estimated);
}

/** The same where so much is estimated that known spend alone would mislead, and otherwise null. */
export function spendWithEstimates(spend: Spend): number | null {
  return Number(spend.estimated_usd) > MUCH_ESTIMATED * Number(spend.known_usd) ? wholeSpend(spend) : null;
}

/** Whether wasted spend is a lower bound: an attempt that did not succeed may be among those of unknown cost. */
export function mayWasteMore(totals: Totals): boolean {
  return uncostedAttempts(totals) > 0 && totals.attempts - totals.settlements.ok > totals.spend.released;
}

/** Whether waiting is a lower bound. Retries that cannot be seen had waits that cannot be either. */
export function mayWaitMore(totals: Pick<Totals, "unrecorded_waits" | "retries_hidden">): boolean {
  return totals.unrecorded_waits + totals.retries_hidden > 0;
}
