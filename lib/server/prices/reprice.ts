import { isDeepStrictEqual } from "node:util";
import { and, asc, eq, isNotNull, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import { digestOf } from "@/lib/base/digest";
import { plural } from "@/lib/base/numbers";
import type { Step } from "@/lib/contract/progress";
import type { Repriced } from "@/lib/contract/schemas/price";
import { sumUsd } from "@/lib/core/ledger/money";
import type { AppliedRate, ProjectPrice } from "@/lib/core/pricing/price";
import { covers, type PriceBook, type Pricing, priceBook } from "@/lib/core/pricing/price-book";
import {
  type AttemptRow,
  COST_COLUMNS,
  type CostColumns,
  fromAttemptRow,
  storedUsd,
} from "@/lib/server/db/attempt-rows";
import { isAnyOf, unnest } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { attempts, dispatches, rates } from "@/lib/server/db/schema";
import { altering } from "@/lib/server/rollups/changes";
import { markFallbacksStale } from "@/lib/server/rollups/stale";
import { type Pricer, pricerFor } from "./store";

const PAGE_SIZE = 2000;

type Change = CostColumns & Pick<AttemptRow, "dispatchId" | "ordinal">;

/** The attempts that a change bears on. The others keep their price, so a newer catalogue does not slip in for them. */
interface Reach {
  where: SQL | undefined;
  includes?(row: AttemptRow, rate: AppliedRate | null, book: PriceBook): boolean;
}

export const EVERY_ATTEMPT: Reach = { where: undefined };

/** The attempts that other declarations would price otherwise. Only a raw usage or a tier leaves such a gap. */
export function reachOfDeclaring(before: Pricing): Reach {
  const old = priceBook(before);
  return {
    where: or(isNotNull(attempts.rawUsage), isNotNull(attempts.serviceTier)),
    includes(row, rate, book) {
      const attempt = fromAttemptRow(row, rate);
      return !isDeepStrictEqual(old.billOf(attempt), book.billOf(attempt));
    },
  };
}

/** The attempts that these prices serve or served. */
export async function reachOf(tx: Database, projectId: number, changed: readonly ProjectPrice[]): Promise<Reach> {
  const spellings = await tx
    .selectDistinct({ provider: attempts.provider, model: attempts.model, answeredBy: attempts.answeredBy })
    .from(attempts)
    .where(eq(attempts.projectId, projectId));
  const covered = spellings.flatMap(({ provider, model, answeredBy }) =>
    [model, answeredBy].flatMap((name) =>
      name && changed.some((price) => covers(price, { provider, model: name })) ? name : [],
    ),
  );
  const isChanged = (ref: string | undefined) => changed.some(({ id }) => id === ref);
  // A line names its model where another than the attempt's own was billed.
  const billedOthers = sql`jsonb_path_exists(${attempts.costDetails}, '$.lines[*].model')`;
  return {
    where: or(isAnyOf(attempts.model, covered), isAnyOf(attempts.answeredBy, covered), billedOthers),
    includes({ provider, model, answeredBy, startedAt, costDetails }, rate, book) {
      const others = costDetails?.lines.flatMap((line) => line.model ?? []) ?? [];
      if (others.some((name) => changed.some((price) => covers(price, { provider, model: name })))) return true;
      const serving = [model, answeredBy].map((name) => book.priceAt({ provider, model: name }, startedAt)?.ref);
      return [rate?.ref, ...serving].some(isChanged);
    },
  };
}

/** Prices attempts again, and says what changed. The caller holds the project's lock alone. */
export async function reprice(tx: Database, projectId: number, reach: Reach, step: Step): Promise<Repriced> {
  const pricer = await pricerFor(tx, projectId);
  const repriced = await eachChange(tx, projectId, pricer, reach, step, (changes) => {
    const ids = changes.map(({ dispatchId }) => dispatchId);
    return altering(tx, projectId, ids, () => apply(tx, projectId, changes));
  });
  await pricer.saveRates();
  await markFallbacksStale(tx, projectId);
  return repriced;
}

/** What `reprice` would say under another pricing. It writes nothing, and needs no lock. */
export async function previewRepricing(
  tx: Database,
  projectId: number,
  pricing: Pricing,
  reach: Reach,
  step: Step,
): Promise<Repriced> {
  return eachChange(tx, projectId, await pricerFor(tx, projectId, pricing), reach, step, async () => {});
}

async function eachChange(
  tx: Database,
  projectId: number,
  pricer: Pricer,
  { where, includes }: Reach,
  step: Step,
  onPage: (changes: Change[]) => Promise<unknown>,
): Promise<Repriced> {
  const priceable = and(isNull(attempts.reportedUsd), ne(attempts.billing, "released"));
  const candidates = and(eq(attempts.projectId, projectId), priceable, where);
  const nothing = { known_usd: null, unpriced: 0 };
  const total: Repriced = { repriced: 0, before: nothing, after: nothing };
  let seen = 0;
  for (let page = await pageAfter(tx, candidates); page.length > 0; ) {
    const changed = page.flatMap(({ row, rate }) => {
      if (includes && !includes(row, rate, pricer.book)) return [];
      const cost = pricer.columnsFor(fromAttemptRow(row, rate));
      return isSameCost(row, cost)
        ? []
        : [{ row, change: { dispatchId: row.dispatchId, ordinal: row.ordinal, ...cost } }];
    });
    const changes = changed.map(({ change }) => change);
    if (changes.length > 0) await onPage(changes);
    total.repriced += changes.length;
    total.before = withCosts(
      total.before,
      changed.map(({ row }) => row),
    );
    total.after = withCosts(total.after, changes);
    seen += page.length;
    step(`Checked ${plural(seen, "attempt")}`);
    page = await pageAfter(tx, candidates, page.at(-1)?.row);
  }
  return total;
}

function withCosts(sum: Repriced["before"], costs: readonly CostColumns[]): Repriced["before"] {
  return {
    known_usd: sumUsd([sum.known_usd, ...costs.map(({ knownUsd }) => knownUsd)]),
    unpriced: sum.unpriced + costs.filter(({ billing }) => billing === "unpriced").length,
  };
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
  const stored = { ...row, knownUsd: storedUsd(row.knownUsd), estimatedUsd: storedUsd(row.estimatedUsd) };
  return COST_COLUMNS.every(
    (key) => stored[key] === cost[key] || (key === "costDetails" && digestOf(stored[key]) === digestOf(cost[key])),
  );
}

async function apply(tx: Database, projectId: number, changes: readonly Change[]): Promise<void> {
  const columns = Object.fromEntries(COST_COLUMNS.map((key) => [key, attempts[key]]));
  const settings = Object.values(columns).map(
    ({ name }) => sql`${sql.identifier(name)} = given.${sql.identifier(name)}`,
  );
  await tx.execute(sql`
    update attempts set ${sql.join(settings, sql`, `)}
    from ${unnest({ dispatchId: attempts.dispatchId, ordinal: attempts.ordinal, ...columns }, changes)}
    where attempts.project_id = ${projectId}
      and attempts.dispatch_id = given.dispatch_id
      and attempts.ordinal = given.ordinal`);
  const ids = changes.map((change) => change.dispatchId);
  await tx.execute(sql`
    update dispatches set total_usd = (
      select case when bool_and(billing = 'released') then 0 else sum(known_usd) end
      from attempts where project_id = dispatches.project_id and dispatch_id = dispatches.id)
    where project_id = ${projectId} and ${isAnyOf(dispatches.id, ids)}`);
}
