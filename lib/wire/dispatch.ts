export type * from "./schemas/dispatch";

/** The orders of `GET /dispatches`. Where the value to sort by is unknown, a dispatch comes last. */
export const DISPATCH_ORDERS = ["newest", "oldest", "slowest", "costliest", "most_attempts", "most_waiting"] as const;
export type DispatchOrder = (typeof DISPATCH_ORDERS)[number];
