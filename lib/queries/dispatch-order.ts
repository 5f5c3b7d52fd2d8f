import { type SQL, sql } from "drizzle-orm";
import { asRank } from "@/lib/db/dispatch-ranks";
import { dispatches } from "@/lib/db/schema";
import type { DispatchOrder } from "@/lib/wire/dispatch";
import type { Keyset } from "./keyset";

/** Each has an index. */
const RANKS: Partial<Record<DispatchOrder, SQL>> = {
  slowest: asRank(dispatches.spanMs),
  costliest: asRank(dispatches.totalUsd),
  most_attempts: sql`${dispatches.attemptCount}`,
  most_waiting: asRank(dispatches.waitedMs),
};

export function keysetOf(order: DispatchOrder): Keyset {
  return { rank: RANKS[order], at: dispatches.startedAt, id: dispatches.id, ascending: order === "oldest" };
}
