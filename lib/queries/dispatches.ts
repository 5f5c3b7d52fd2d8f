import { and, asc, desc, eq, type SQL, sql } from "drizzle-orm";
import { fromAttemptRow, type PricedAttempt } from "@/lib/db/attempt-rows";
import { isAnyOf } from "@/lib/db/bulk";
import { type Database, readTogether } from "@/lib/db/database";
import { attempts, dispatches, rates } from "@/lib/db/schema";
import type { Dispatch } from "@/lib/ledger/dispatch";
import { storable } from "@/lib/sources/text";
import { formatInstant } from "@/lib/wire/instant";
import { attemptCondition, selectedDispatches } from "./conditions";
import type { Position } from "./cursor";
import type { Scope } from "./scope";

export interface PricedDispatch extends Dispatch {
  attempts: PricedAttempt[];
}

export interface PageRequest {
  order: "newest" | "oldest";
  limit: number;
  after?: Position | undefined;
}

export interface Page {
  rows: PricedDispatch[];
  /** Null on the last page. */
  next: Position | null;
}

const SCAN_PAGE_SIZE = 1000;

/** A page by keyset. The id breaks ties, so dispatches that share a time are neither skipped nor repeated. */
export async function listDispatches(db: Database, scope: Scope, { order, limit, after }: PageRequest): Promise<Page> {
  const beyond = order === "newest" ? sql`<` : sql`>`;
  const position =
    after &&
    sql`(${dispatches.startedAt}, ${dispatches.id}) ${beyond} (${formatInstant(after.at)}::timestamptz, ${after.id})`;
  const found = await load(db, scope.projectId, and(selectedDispatches(scope), position), { order, limit: limit + 1 });
  const last = found[limit - 1];
  return {
    rows: found.slice(0, limit),
    next: last && found.length > limit ? { at: last.startedAt, id: last.id } : null,
  };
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
  const [dispatch] = await load(db, projectId, eq(dispatches.id, id), { order: "newest", limit: 1 });
  return dispatch ?? null;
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

function load(db: Database, projectId: number, where: SQL | undefined, page: PageRequest): Promise<PricedDispatch[]> {
  const direction = page.order === "newest" ? desc : asc;
  return readTogether(db, async (tx) => {
    const rows = await tx
      .select()
      .from(dispatches)
      .where(and(eq(dispatches.projectId, projectId), where))
      .orderBy(direction(dispatches.startedAt), direction(dispatches.id))
      .limit(page.limit);
    const byId = new Map<string, PricedDispatch>();
    for (const { projectId: _project, digest, groupKey, receivedAt, attemptCount, ...dispatch } of rows) {
      byId.set(dispatch.id, { ...dispatch, attempts: [] });
    }

    const attemptRows = await tx
      .select({ row: attempts, rate: rates.rate })
      .from(attempts)
      .leftJoin(rates, and(eq(rates.projectId, attempts.projectId), eq(rates.id, attempts.rateId)))
      .where(and(eq(attempts.projectId, projectId), isAnyOf(attempts.dispatchId, [...byId.keys()])))
      .orderBy(asc(attempts.ordinal));
    for (const { row, rate } of attemptRows) byId.get(row.dispatchId)?.attempts.push(fromAttemptRow(row, rate));
    return [...byId.values()];
  });
}
