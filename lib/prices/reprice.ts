import { and, asc, eq, isNull, ne, type SQL, sql } from "drizzle-orm";
import { type AttemptRow, type CostColumns, fromAttemptRow, storedUsd } from "@/lib/db/attempt-rows";
import { isAnyOf, unnest } from "@/lib/db/bulk";
import type { Database } from "@/lib/db/database";
import { attempts, dispatches, rates } from "@/lib/db/schema";
import type { ProjectPrice } from "@/lib/pricing/price";
import { covers } from "@/lib/pricing/price-book";
import { altering } from "@/lib/rollups/changes";
import { pricerFor } from "./pricer";

const PAGE_SIZE = 2000;

type Change = CostColumns & Pick<AttemptRow, "dispatchId" | "ordinal">;

/**
 * Prices attempts again, and returns how many changed. Given a price that was just set or deleted, it touches only
 * the attempts that this price serves or served, so a newer catalogue does not slip in for the rest.
 * The caller holds the project's lock alone.
 */
export async function reprice(tx: Database, projectId: number, changed?: ProjectPrice): Promise<number> {
  const pricer = await pricerFor(tx, projectId);
  const candidates = and(
    eq(attempts.projectId, projectId),
    isNull(attempts.reportedUsd),
    ne(attempts.billing, "released"),
    changed && isAnyOf(attempts.model, await spellingsCovered(tx, projectId, changed)),
  );

  let total = 0;
  for (let page = await pageAfter(tx, candidates); page.length > 0; ) {
    const changes = page.flatMap(({ row, rate }): Change[] => {
      const refs = [rate?.ref, pricer.book.priceAt(row, row.startedAt)?.ref];
      if (changed && !refs.includes(changed.id)) return [];
      const cost = pricer.columnsFor(fromAttemptRow(row, rate));
      return isSameCost(row, cost) ? [] : [{ dispatchId: row.dispatchId, ordinal: row.ordinal, ...cost }];
    });
    const ids = changes.map(({ dispatchId }) => dispatchId);
    if (changes.length > 0) await altering(tx, projectId, ids, () => apply(tx, projectId, changes));
    total += changes.length;
    page = await pageAfter(tx, candidates, page.at(-1)?.row);
  }
  await pricer.saveRates();
  return total;
}

async function spellingsCovered(tx: Database, projectId: number, price: ProjectPrice): Promise<string[]> {
  const spellings = await tx
    .selectDistinct({ provider: attempts.provider, model: attempts.model })
    .from(attempts)
    .where(eq(attempts.projectId, projectId));
  return spellings.filter((leg) => covers(price, leg)).flatMap(({ model }) => model ?? []);
}

function pageAfter(tx: Database, candidates: SQL | undefined, last?: AttemptRow) {
  const after = last && sql`(${attempts.dispatchId}, ${attempts.ordinal}) > (${last.dispatchId}, ${last.ordinal})`;
  return tx
    .select({ row: attempts, rate: rates.rate })
    .from(attempts)
    .leftJoin(rates, and(eq(rates.projectId, attempts.projectId), eq(rates.id, attempts.rateId)))
    .where(and(candidates, after))
    .orderBy(asc(attempts.dispatchId), asc(attempts.ordinal))
    .limit(PAGE_SIZE);
}

function isSameCost(row: AttemptRow, cost: CostColumns): boolean {
  return (
    row.billing === cost.billing &&
    row.rateId === cost.rateId &&
    storedUsd(row.knownUsd) === cost.knownUsd &&
    storedUsd(row.estimatedUsd) === cost.estimatedUsd
  );
}

async function apply(tx: Database, projectId: number, changes: readonly Change[]): Promise<void> {
  const { dispatchId, ordinal, billing, knownUsd, estimatedUsd, rateId } = attempts;
  await tx.execute(sql`
    update attempts
    set billing = given.billing, known_usd = given.known_usd, estimated_usd = given.estimated_usd, rate_id = given.rate_id
    from ${unnest({ dispatchId, ordinal, billing, knownUsd, estimatedUsd, rateId }, changes)}
    where attempts.project_id = ${projectId}
      and attempts.dispatch_id = given.dispatch_id
      and attempts.ordinal = given.ordinal`);
  const ids = changes.map((change) => change.dispatchId);
  await tx.execute(sql`
    update dispatches set total_usd = (
      select sum(known_usd) from attempts where project_id = dispatches.project_id and dispatch_id = dispatches.id)
    where project_id = ${projectId} and ${isAnyOf(dispatches.id, ids)}`);
}
