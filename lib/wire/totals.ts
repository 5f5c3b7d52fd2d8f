export type * from "./schemas/totals";

export const SERIES_BUCKETS = ["minute", "15m", "hour", "day"] as const;
export type SeriesBucket = (typeof SERIES_BUCKETS)[number];

export interface Rows<Row> {
  rows: Row[];
}
