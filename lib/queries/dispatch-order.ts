import { type SQL, sql } from "drizzle-orm";
import { asRank } from "@/lib/db/dispatch-ranks";
import { dispatches } from "@/lib/db/schema";
import type { DispatchOrder } from "@/lib/wire/dispatch";
import type { Filter } from "./filter";
import type { Keyset } from "./keyset";

/** Each has an index. */
const RANKS: Partial<Record<DispatchOrder, SQL>> = {
  slowest: asRank(dispatches.spanMs),
  costliest: asRank(dispatches.totalUsd),
  most_attempts: sql`${dispatches.attemptCount}`,
  most_waiting: asRank(dispatches.waitedMs),
};

export function keysetOf(order: DispatchOrder, filter?: Filter): Keyset {
  const indexed = RANKS[order];
  // Failures are few, and gather at the far end of a rank such as cost. Adding 0 has Postgres find them and sort them,
  // rather than walk the rank's whole index.
  const rank = indexed && filter && isForFailures(filter) ? sql`(${indexed} + 0)` : indexed;
  return { rank, at: dispatches.startedAt, id: dispatches.id, ascending: order === "oldest" };
}

function isForFailures({ dispatch: { outcome, stop } }: Filter): boolean {
  return Boolean((outcome && !outcome.includes("ok")) || stop?.every(Boolean));
}
