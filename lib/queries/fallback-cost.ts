import Big from "big.js";
import { and, eq, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { fromAttemptRow } from "@/lib/db/attempt-rows";
import type { Database } from "@/lib/db/database";
import { attempts, dispatches } from "@/lib/db/schema";
import { sumUsd, usd } from "@/lib/ledger/money";
import { projectPrices } from "@/lib/prices/store";
import { knownUsdOf } from "@/lib/pricing/cost";
import { priceBook } from "@/lib/pricing/price-book";
import type { FallbackCost } from "@/lib/wire/spend";
import { attemptCondition, dispatchCondition, OF_DISPATCH } from "./conditions";
import type { Scope } from "./scope";

/** What the successes on a fallback leg cost, and how much more that is than the same tokens on the first leg. */
export async function fallbackCost(db: Database, scope: Scope): Promise<FallbackCost> {
  const first = alias(attempts, "first");
  const rows = await db
    .select({ row: attempts, firstLeg: { provider: first.provider, model: first.model } })
    .from(dispatches)
    .innerJoin(attempts, OF_DISPATCH)
    .innerJoin(
      first,
      and(eq(first.projectId, dispatches.projectId), eq(first.dispatchId, dispatches.id), eq(first.ordinal, 0)),
    )
    .where(
      and(
        dispatchCondition(scope),
        attemptCondition(scope.filter),
        sql`attempt_count > 1 and attempts.settlement = 'ok'`,
        sql`(attempts.provider, attempts.leg_model) is distinct from (first.provider, first.leg_model)`,
      ),
    );
  if (rows.length === 0) return { attempts: 0, known_usd: "0", extra_usd: "0", uncompared_attempts: 0 };

  const book = priceBook(await projectPrices(db, scope.projectId));
  const costs = rows.map(({ row, firstLeg }) => {
    const attempt = fromAttemptRow(row, null);
    const onFirstLeg = book.costOf({ ...attempt, ...firstLeg, reportedUsd: null });
    const { cost } = attempt;
    const comparable = cost.billing === "priced" && onFirstLeg.billing === "priced";
    return {
      knownUsd: knownUsdOf(cost),
      extraUsd: comparable ? usd(new Big(cost.knownUsd).minus(onFirstLeg.knownUsd)) : null,
    };
  });
  return {
    attempts: costs.length,
    known_usd: sumUsd(costs.map(({ knownUsd }) => knownUsd)),
    extra_usd: sumUsd(costs.map(({ extraUsd }) => extraUsd)),
    uncompared_attempts: costs.filter(({ extraUsd }) => extraUsd === null).length,
  };
}
