import { and, asc, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import { fromAttemptRow, type PricedAttempt } from "@/lib/db/attempt-rows";
import { isAnyOf } from "@/lib/db/bulk";
import { type Database, readTogether } from "@/lib/db/database";
import { attempts, dispatches, rates } from "@/lib/db/schema";
import type { Dispatch } from "@/lib/ledger/dispatch";
import { storable } from "@/lib/sources/text";
import type { DispatchOrder } from "@/lib/wire/dispatch";
import { attemptCondition, selectedDispatches } from "./conditions";
import { keysetOf } from "./dispatch-order";
import { beyond, orderOf, type Page, type PageRequest, pageOf, scan } from "./keyset";
import type { Scope } from "./scope";

export interface PricedDispatch extends Dispatch {
  attempts: PricedAttempt[];
}

const {
  projectId,
  digest,
  groupKey,
  receivedAt,
  attemptCount,
  totalUsd,
  spanMs,
  waitedMs,
  changedLeg,
  ...DISPATCH_COLUMNS
} = getTableColumns(dispatches);

type DispatchRequest = PageRequest<DispatchOrder>;

export function listDispatches(db: Database, scope: Scope, request: DispatchRequest): Promise<Page<PricedDispatch>> {
  return load(db, scope.projectId, selectedDispatches(scope), request);
}

/** Every selected dispatch, oldest first. */
export function eachPage(db: Database, scope: Scope): AsyncGenerator<PricedDispatch[]> {
  return scan((request) => listDispatches(db, scope, request));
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

function load(db: Database, projectId: number, where: SQL, request: DispatchRequest): Promise<Page<PricedDispatch>> {
  const keyset = keysetOf(request.order);
  return readTogether(db, async (tx) => {
    const found = await tx
      .select({ ...DISPATCH_COLUMNS, rank: sql<number | null>`${keyset.rank ?? sql`null`}` })
      .from(dispatches)
      .where(and(eq(dispatches.projectId, projectId), where, beyond(keyset, request.after)))
      .orderBy(...orderOf(keyset))
      .limit(request.limit + 1);
    const { rows, next } = pageOf(found, request.limit, ({ startedAt, id, rank }) => ({ at: startedAt, id, rank }));
    const byId = new Map(rows.map(({ rank, ...row }): [string, PricedDispatch] => [row.id, { ...row, attempts: [] }]));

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
