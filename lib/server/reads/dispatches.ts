import { and, type Column, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { DispatchOrder } from "@/lib/contract/names";
import type { Dispatch } from "@/lib/core/ledger/dispatch";
import { storable } from "@/lib/core/ledger/secrets";
import type { AppliedRate } from "@/lib/core/pricing/price";
import { type AttemptRow, fromAttemptRow, type PricedAttempt } from "@/lib/server/db/attempt-rows";
import { isAnyOf } from "@/lib/server/db/bulk";
import { type Database, readTogether } from "@/lib/server/db/database";
import { asRank, attempts, dispatches, rates, WAITING_RANK } from "@/lib/server/db/schema";
import { attemptCondition, selectedDispatches } from "@/lib/server/filter/conditions";
import type { Filter, Scope } from "@/lib/server/filter/filter";
import { type Keyset, orderOf, type Page, type PageRequest, readPage, scan } from "./keyset";

type DispatchRequest = PageRequest<DispatchOrder>;

export function listDispatches(db: Database, scope: Scope, request: DispatchRequest): Promise<Page<PricedDispatch>> {
  return loadPage(db, scope.projectId, selectedDispatches(scope), keysetOf(request.order, scope.filter), request);
}

/** Every selected dispatch. */
export function eachPage(
  db: Database,
  scope: Scope,
  order: DispatchOrder = "oldest",
): AsyncGenerator<PricedDispatch[]> {
  return scan((request) => listDispatches(db, scope, { ...request, order }));
}

export async function findDispatch(db: Database, projectId: number, id: string): Promise<PricedDispatch | null> {
  return storable(id) === id ? ((await dispatchesWithIds(db, projectId, [id]))[0] ?? null) : null;
}

export async function dispatchesWithIds(
  db: Database,
  projectId: number,
  ids: readonly string[],
): Promise<PricedDispatch[]> {
  return (await loadPage(db, projectId, isAnyOf(dispatches.id, ids), keysetOf("newest"), { limit: ids.length })).rows;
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

/** Each has an index. */
const RANKS: Partial<Record<DispatchOrder, SQL>> = {
  slowest: asRank(dispatches.spanMs),
  costliest: asRank(dispatches.totalUsd),
  most_attempts: sql`${dispatches.attemptCount}`,
  most_waiting: WAITING_RANK,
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

export interface PricedDispatch extends Dispatch {
  attempts: PricedAttempt[];
}

type Found = Omit<Dispatch, "attempts"> & { rank: number | null };

const DISPATCH = selectList(ownColumns());
const ATTEMPT = selectList(getTableColumns(attempts));

function ownColumns() {
  const { projectId, digest, groupKey, receivedAt, ...derivedAndOwn } = getTableColumns(dispatches);
  const { attemptCount, totalUsd, spanMs, waitedMs, changedLeg, ...own } = derivedAndOwn;
  return own;
}

/** A page of the project's dispatches that match, with their attempts and the rates that priced those. */
function loadPage(
  db: Database,
  projectId: number,
  where: SQL,
  keyset: Keyset,
  request: Omit<PageRequest<never>, "order">,
): Promise<Page<PricedDispatch>> {
  return readTogether(db, async (tx) => {
    const read = (onwards: SQL | undefined, limit: number) =>
      tx.execute<Found>(sql`
        select ${DISPATCH}, ${keyset.rank ?? sql`null`} as rank from ${dispatches}
        where ${and(eq(dispatches.projectId, projectId), where, onwards)} order by ${orderOf(keyset)} limit ${limit}`);
    const { rows, next } = await readPage(keyset, request, read, ({ startedAt, id, rank }) => ({
      at: startedAt,
      id,
      rank,
    }));
    const byId = new Map(rows.map((row): [string, PricedDispatch] => [row.id, Object.assign(row, { attempts: [] })]));

    const attemptRows = await tx.execute<AttemptRow>(sql`
      select ${ATTEMPT} from ${attempts}
      where project_id = ${projectId} and ${isAnyOf(attempts.dispatchId, [...byId.keys()])} order by ordinal`);
    const rateById = await ratesOf(tx, projectId, attemptRows);
    for (const row of attemptRows) {
      byId.get(row.dispatchId)?.attempts.push(fromAttemptRow(row, rateById.get(row.rateId) ?? null));
    }
    return { rows: [...byId.values()], next };
  });
}

async function ratesOf(tx: Database, projectId: number, rows: AttemptRow[]): Promise<Map<string | null, AppliedRate>> {
  const ids = new Set(rows.flatMap(({ rateId }) => rateId ?? []));
  const found = await tx
    .select()
    .from(rates)
    .where(and(eq(rates.projectId, projectId), isAnyOf(rates.id, [...ids])));
  return new Map(found.map(({ id, rate }) => [id, rate]));
}

/** In the form that the driver parses into what the schema promises. */
function asRead(column: Column): SQL {
  const type = column.getSQLType();
  if (type.startsWith("timestamp")) return sql`round(date_part('epoch', ${column}) * 1000)`;
  return type === "bigint" ? sql`${column}::float8` : sql`${column}`;
}

/** Columns under their names in code. For long reads, where Drizzle's mapping of each value costs more than the query. */
function selectList(columns: Record<string, Column>): SQL {
  const named = Object.entries(columns).map(([name, column]) => sql`${asRead(column)} as ${sql.identifier(name)}`);
  return sql.join(named, sql`, `);
}
