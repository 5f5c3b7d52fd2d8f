import { and, type SQL, sql } from "drizzle-orm";
import { storedUsd } from "@/lib/db/attempt-rows";
import type { Database } from "@/lib/db/database";
import { attempts, dispatches, rates } from "@/lib/db/schema";
import type { Bucket } from "@/lib/pricing/price";
import type { CacheRow, SpendReply } from "@/lib/wire/spend";
import { attemptCondition, dispatchCondition, OF_DISPATCH } from "./conditions";
import type { Scope } from "./scope";

const MAX_PREFIXES = 50;

/** In millionths of a dollar. A bucket that was not used needs no rate; one that was and has none makes this null. */
function savedOn(bucket: Bucket, tokens: SQL): SQL {
  return sql`case when ${tokens} = 0 then 0
    else (${tokens}) * ((rate ->> 'input')::numeric - (rate ->> ${bucket}::text)::numeric) end`;
}

const SAVED = sql`${savedOn("cache_read", sql`reads`)}
  + ${savedOn("cache_write", sql`writes - long_writes`)}
  + ${savedOn("cache_write_1h", sql`long_writes`)}`;

/** Tokens are added up before they are priced, over attempts that share their rates and used the same buckets. */
function cachedTokens(scope: Scope): SQL {
  return sql`
    select prefix_digest, rate_id, count(*) as attempts,
      sum(cache_read_tokens) as reads, sum(cache_write_tokens) as writes, sum(cache_write_1h_tokens) as long_writes
    from ${dispatches} join ${attempts} on ${OF_DISPATCH}
    where ${and(dispatchCondition(scope), attemptCondition(scope.filter))}
      and (cache_read_tokens > 0 or cache_write_tokens > 0)
    group by prefix_digest, rate_id,
      cache_read_tokens = 0, cache_write_tokens = cache_write_1h_tokens, cache_write_1h_tokens = 0`;
}

/** What cached tokens would have cost as fresh input, less what they did cost, at the rates that priced them. */
export async function cacheSavings(db: Database, scope: Scope): Promise<SpendReply["cache"]> {
  const rows = await db.execute<CacheRow & Record<string, unknown>>(sql`
    with cached as materialized (
      select tokens.*, ${SAVED} as saved from (${cachedTokens(scope)}) as tokens
      left join ${rates} on rates.project_id = ${scope.projectId} and rates.id = rate_id
    )
    select prefix_digest, coalesce(sum(attempts), 0)::int as attempts,
      coalesce(sum(reads), 0)::float8 as cache_read_tokens,
      coalesce(sum(writes), 0)::float8 as cache_write_tokens,
      case when count(*) = 0 then 0 else sum(saved) * 0.000001 end as saved_usd,
      coalesce(sum(attempts) filter (where saved is null), 0)::int as unrated_attempts
    from cached
    group by rollup (prefix_digest)
    order by grouping(prefix_digest) desc, abs(sum(saved)) desc nulls last, prefix_digest
    limit ${MAX_PREFIXES + 1}`);

  // `rollup` always gives the row of totals, and it is sorted first.
  const [all, ...prefixes] = rows.map((row) => ({ ...row, saved_usd: storedUsd(row.saved_usd) })) as [CacheRow];
  const { prefix_digest, ...total } = all;
  return { total, prefixes };
}
