export type * from "./schemas/retries";

/** What can follow an attempt that carried a Retry-After. The filter `wait` takes these. */
export const SEQUELS = ["honoured", "too_soon", "unrecorded", "moved_on", "gave_up"] as const;
export type Sequel = (typeof SEQUELS)[number];
