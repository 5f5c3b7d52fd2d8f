import { asc, type Column, desc, type SQL, sql } from "drizzle-orm";
import { LegworkError } from "@/lib/errors";
import { formatInstant } from "@/lib/wire/instant";
import type { Position } from "./cursor";

export interface PageRequest<Order> {
  order: Order;
  limit: number;
  after?: Position | undefined;
}

export interface Page<Row> {
  rows: Row[];
  /** Null on the last page. */
  next: Position | null;
}

/** What a list is ordered by. The id breaks ties, so rows that share a time are neither skipped nor repeated. */
export interface Keyset {
  rank?: SQL | undefined;
  at: Column | SQL;
  id: Column | SQL;
  ascending: boolean;
}

export function orderOf({ rank, at, id, ascending }: Keyset): SQL[] {
  return [...(rank ? [rank] : []), at, id].map(ascending ? asc : desc);
}

/** The rows that follow a position. It is one comparison of rows, so that an index can start there. */
export function beyond({ rank, at, id, ascending }: Keyset, after: Position | undefined): SQL | undefined {
  if (!after) return undefined;
  const past = ascending ? sql`>` : sql`<`;
  const timeAndId = sql`${formatInstant(after.at)}::timestamptz, ${after.id}`;
  return rank
    ? sql`(${rank}, ${at}, ${id}) ${past} (${rankAt(after)}, ${timeAndId})`
    : sql`(${at}, ${id}) ${past} (${timeAndId})`;
}

export function rankAt({ rank }: Position): number {
  if (rank == null) throw new LegworkError("invalid", "cursor: it belongs to a list in another order.");
  return rank;
}

/** `found` was read with a limit of one more, which tells whether a page follows without counting. */
export function pageOf<Row>(found: readonly Row[], limit: number, positionOf: (row: Row) => Position): Page<Row> {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { rows: found.slice(0, limit), next: last ? positionOf(last) : null };
}

const SCAN_PAGE_SIZE = 500;

/** Every page of a list, oldest first, and at least one. Between pages the connection is free for others. */
export async function* scan<Row>(read: (request: PageRequest<"oldest">) => Promise<Page<Row>>): AsyncGenerator<Row[]> {
  let after: Position | undefined;
  do {
    const page = await read({ order: "oldest", limit: SCAN_PAGE_SIZE, after });
    yield page.rows;
    after = page.next ?? undefined;
  } while (after);
}
