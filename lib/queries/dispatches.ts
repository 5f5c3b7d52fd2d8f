import { and, asc, eq, type SQL } from "drizzle-orm";
import { fromAttemptRow, type PricedAttempt } from "@/lib/db/attempt-rows";
import { isAnyOf } from "@/lib/db/bulk";
import { type Database, readTogether } from "@/lib/db/database";
import { attempts, dispatches, rates } from "@/lib/db/schema";
import type { Dispatch } from "@/lib/ledger/dispatch";
import { storable } from "@/lib/sources/text";
import type { DispatchOrder } from "@/lib/wire/dispatch";
import { attemptCondition, selectedDispatches } from "./conditions";
import type { Position } from "./cursor";
import { orderingOf } from "./dispatch-order";
import type { Scope } from "./scope";

export interface PricedDispatch extends Dispatch {
  attempts: PricedAttempt[];
}

export interface PageRequest {
  order: DispatchOrder;
  limit: number;
  after?: Position | undefined;
}

export interface Page {
  rows: PricedDispatch[];
  /** Null on the last page. */
  next: Position | null;
}

const SCAN_PAGE_SIZE = 1000;

export function listDispatches(db: Database, scope: Scope, request: PageRequest): Promise<Page> {
  return load(db, scope.projectId, selectedDispatches(scope), request);
}

/** Every selected dispatch, oldest first. Between pages the connection is free for others. */
export async function* eachPage(db: Database, scope: Scope): AsyncGenerator<PricedDispatch[]> {
  let after: Position | undefined;
  do {
    const page = await listDispatches(db, scope, { order: "oldest", limit: SCAN_PAGE_SIZE, after });
    yield page.rows;
    after = page.next ?? undefined;
  } while (after);
}

export async function findDispatch(db: Database, projectId: number, id: string): Promise<PricedDispatch | null> {
  if (storable(id) !== id) return null;
  const { rows } = await load(db, projectId, eq(dispatches.id, id), { order: "newest", limit: 1 });
  return rows[0] ?? null;
}

/** Tells which attempts of these dispatches the scope's filter matches. */
export async function matchingAttempts(
  db: Database,
  { projectId, filter }: Scope,
  page: readonly Dispatch[],
): Promise<(dispatchId: string, ordinal: number) => boolean> {
  const ids = page.map(({ id }) => id);
  const rows = await db
    .select({ dispatchId: attempts.dispatchId, ordinal: attempts.ordinal })
    .from(attempts)
    .where(and(eq(attempts.projectId, projectId), isAnyOf(attempts.dispatchId, ids), attemptCondition(filter)));
  const matches = new Set(rows.map(({ dispatchId, ordinal }) => `${ordinal}/${dispatchId}`));
  return (dispatchId, ordinal) => matches.has(`${ordinal}/${dispatchId}`);
}

function load(db: Database, projectId: number, where: SQL, { order, limit, after }: PageRequest): Promise<Page> {
  const ordering = orderingOf(order);
  return readTogether(db, async (tx) => {
    const found = await tx
      .select({ row: dispatches, rank: ordering.rank })
      .from(dispatches)
      .where(and(eq(dispatches.projectId, projectId), where, after && ordering.beyond(after)))
      .orderBy(...ordering.keys)
      .limit(limit + 1);
    const last = found.length > limit ? found[limit - 1] : undefined;
    const next = last ? { at: last.row.startedAt, id: last.row.id, rank: last.rank } : null;

    const byId = new Map<string, PricedDispatch>();
    for (const { row } of found.slice(0, limit)) {
      const {
        projectId: _project,
        digest,
        groupKey,
        receivedAt,
        attemptCount,
        totalUsd,
        spanMs,
        waitedMs,
        ...dispatch
      } = row;
      byId.set(dispatch.id, { ...dispatch, attempts: [] });
    }

    const attemptRows = await tx
      .select({ row: attempts, rate: rates.rate })
      .from(attempts)
      .leftJoin(rates, and(eq(rates.projectId, attempts.projectId), eq(rates.id, attempts.rateId)))
      .where(and(eq(attempts.projectId, projectId), isAnyOf(attempts.dispatchId, [...byId.keys()])))
      .orderBy(asc(attempts.ordinal));
    for (const { row, rate } of attemptRows) byId.get(row.dispatchId)?.attempts.push(fromAttemptRow(row, rate));
    return { rows: [...byId.values()], next };
  });
}
