import { and, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import { type AttemptRow, fromAttemptRow, type PricedAttempt } from "@/lib/db/attempt-rows";
import { isAnyOf } from "@/lib/db/bulk";
import { type Database, readTogether } from "@/lib/db/database";
import { attempts, dispatches, rates } from "@/lib/db/schema";
import type { Dispatch } from "@/lib/ledger/dispatch";
import type { AppliedRate } from "@/lib/pricing/price";
import { type Keyset, orderOf, type Page, type PageRequest, readPage } from "./keyset";
import { selectList } from "./select-list";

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
export function loadPage(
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
