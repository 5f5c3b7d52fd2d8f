import { asc, desc, type SQL, sql } from "drizzle-orm";
import { dispatches } from "@/lib/db/schema";
import { LegworkError } from "@/lib/errors";
import type { DispatchOrder } from "@/lib/wire/dispatch";
import { formatInstant } from "@/lib/wire/instant";
import type { Position } from "./cursor";

/** An order for keyset paging. The id breaks ties, so dispatches that share a time are neither skipped nor repeated. */
export interface Ordering {
  rank: SQL<number | null>;
  keys: SQL[];
  beyond(position: Position): SQL;
}

/** An aggregate over a dispatch's attempts. */
export function overAttempts(aggregate: SQL): SQL {
  return sql`(
    select ${aggregate} from attempts
    where attempts.project_id = dispatches.project_id and attempts.dispatch_id = dispatches.id)`;
}

const RANKS: Partial<Record<DispatchOrder, SQL>> = {
  slowest: overAttempts(sql`max(date_part('epoch', attempts.started_at - dispatches.started_at) * 1000 + latency_ms)`),
  costliest: overAttempts(sql`sum(known_usd)`),
  most_attempts: sql`attempt_count`,
  most_waiting: overAttempts(sql`sum(delay_ms::numeric)`),
};

export function orderingOf(order: DispatchOrder): Ordering {
  const { startedAt, id } = dispatches;
  const timeAndId = (position: Position) => sql`${formatInstant(position.at)}::timestamptz, ${position.id}`;
  const value = RANKS[order];
  if (!value) {
    const [direction, past] = order === "oldest" ? [asc, sql`>`] : [desc, sql`<`];
    return {
      rank: sql<null>`null`,
      keys: [direction(startedAt), direction(id)],
      beyond: (position) => sql`(${startedAt}, ${id}) ${past} (${timeAndId(position)})`,
    };
  }

  // An unknown value ranks below a known zero.
  const rank = sql<number>`coalesce(${value}::float8, -1)`;
  return {
    rank,
    keys: [desc(rank), desc(startedAt), desc(id)],
    beyond(position) {
      if (position.rank == null) throw new LegworkError("invalid", "cursor: it belongs to a list in another order.");
      return sql`(${rank}, ${startedAt}, ${id}) < (${position.rank}::float8, ${timeAndId(position)})`;
    },
  };
}
