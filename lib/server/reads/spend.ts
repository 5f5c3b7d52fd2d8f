import { sql } from "drizzle-orm";
import type { CacheRow, SpendReply, UnknownCause, UnknownSpendRow } from "@/lib/contract/schemas/spend";
import { uncostedAttempts } from "@/lib/contract/totals";
import { storedUsd } from "@/lib/server/db/attempt-rows";
import type { Database } from "@/lib/server/db/database";
import { filterFor, parseFilter, rowFilter, type Scope } from "@/lib/server/filter/filter";
import { totalsFrom } from "@/lib/server/rollups/totals";
import { type RowsOf, readSummaries } from "@/lib/server/summaries/read";
import { CACHE, FALLBACK_COSTS, GAPS } from "@/lib/server/summaries/spend";
import { summary } from "./figures";

export async function spend(db: Database, scope: Scope): Promise<SpendReply> {
  const [retries, others] = await Promise.all([
    retryCost(db, scope),
    readSummaries(db, scope, async (tx, rowsOf) => ({
      fallbacks: await fallbackCost(tx, scope, rowsOf),
      unknown: await unknownSpend(tx, scope, rowsOf),
      cache: await cacheSavings(tx, scope, rowsOf),
    })),
  ]);
  return { retries, ...others };
}

async function retryCost(db: Database, scope: Scope): Promise<SpendReply["retries"]> {
  const filter = filterFor(scope.filter, { retried: "true" });
  const totals = filter ? await summary(db, { ...scope, filter: parseFilter(filter) }) : totalsFrom([]);
  return {
    attempts: totals.attempts,
    known_usd: totals.spend.known_usd,
    estimated_usd: totals.spend.estimated_usd,
    unknown_attempts: uncostedAttempts(totals),
    waiting_ms: totals.waiting_ms,
    unrecorded_waits: totals.unrecorded_waits,
    filter,
  };
}

async function fallbackCost(tx: Database, scope: Scope, rowsOf: RowsOf): Promise<SpendReply["fallbacks"]> {
  const [sums] = await tx.execute<Omit<SpendReply["fallbacks"], "filter">>(sql`
    select sum(attempts)::int as attempts, trim_scale(sum(known_usd)) as known_usd, trim_scale(sum(extra_usd)) as extra_usd,
      sum(attempts - compared)::int as uncompared_attempts
    from ${await rowsOf(FALLBACK_COSTS)} as costs having count(*) > 0`);
  const none = { attempts: 0, known_usd: "0", extra_usd: "0", uncompared_attempts: 0 };
  return { ...(sums ?? none), filter: filterFor(scope.filter, { on_fallback: "true", settlement: "ok" }) };
}

async function unknownSpend(tx: Database, scope: Scope, rowsOf: RowsOf): Promise<UnknownSpendRow[]> {
  const rows = await tx.execute<Omit<UnknownSpendRow, "cause" | "subject" | "filter"> & { gap: string }>(sql`
    select jsonb_build_object('provider', provider, 'model', leg_model) as leg, gap, sum(attempts)::int as attempts,
      sum(tokens)::float8 as tokens, trim_scale(sum(estimated_usd)) as estimated_usd
    from ${await rowsOf(GAPS)} as gaps group by provider, leg_model, gap order by 3 desc, provider, leg_model, gap`);
  return rows.map(({ gap, ...row }) => {
    const [cause, subject = null] = gap.split(/:(.*)/s) as [UnknownCause, string?];
    return { ...row, cause, subject, filter: rowFilter(scope.filter, { ...row.leg, gap }) };
  });
}

const MAX_PREFIXES = 50;

async function cacheSavings(tx: Database, scope: Scope, rowsOf: RowsOf): Promise<SpendReply["cache"]> {
  const rows = await tx.execute<Omit<CacheRow, "filter">>(sql`
    select prefix_digest, coalesce(sum(attempts), 0)::int as attempts,
      coalesce(sum(reads), 0)::float8 as cache_read_tokens, coalesce(sum(writes), 0)::float8 as cache_write_tokens,
      case when count(*) = 0 then 0 else sum(saved_usd) end as saved_usd, coalesce(sum(unrated), 0)::int as unrated_attempts
    from ${await rowsOf(CACHE)} as cached
    group by rollup (prefix_digest)
    order by grouping(prefix_digest) desc, abs(sum(saved_usd)) desc nulls last, prefix_digest
    limit ${MAX_PREFIXES + 1}`);

  // `rollup` always gives the row of totals, and it is sorted first.
  const [{ prefix_digest, filter, ...total }, ...prefixes] = rows.map((row) => ({
    ...row,
    saved_usd: storedUsd(row.saved_usd),
    filter: rowFilter(scope.filter, { prefix: row.prefix_digest, cached: "true" }),
  })) as [CacheRow];
  return { total, prefixes };
}
