import { type SQL, sql } from "drizzle-orm";
import { TAG_PREFIX } from "@/lib/contract/filter";
import type { Database } from "@/lib/server/db/database";
import type { Scope } from "@/lib/server/filter/filter";
import { CONTENTS } from "@/lib/server/summaries/findings";
import { type RowsOf, readSummaries } from "@/lib/server/summaries/read";
import { PREFIXES, SESSIONS, TAG_KEYS, TAGS } from "@/lib/server/summaries/values";

const MAX_KEYS = 200;

/** The tag keys on the selected dispatches, the most used first. */
export function tagKeys(db: Database, scope: Scope) {
  return readSummaries(db, scope, async (tx, rowsOf) => [
    ...(await tx.execute<{ key: string; dispatches: number }>(sql`
      select key, sum(dispatches)::int as dispatches from ${await rowsOf(TAG_KEYS)} as keys
      group by key order by 2 desc, key collate "C" limit ${MAX_KEYS}`)),
  ]);
}

export function hasManyValues(by: string): boolean {
  return by === "session" || by === "prefix" || by.startsWith(TAG_PREFIX);
}

type Measure = "dispatches" | "usd";

/** The values of a tag, or the sessions or prefixes, with the highest sum. Null is for the dispatches that have none. */
export function topValues(db: Database, scope: Scope, by: string, measure: Measure, limit: number) {
  return readSummaries(db, scope, async (tx, rowsOf) => [
    ...(await tx.execute<{ value: string | null; sum: number }>(sql`
      select value, sum(amount)::float8 as sum from (${await amountsBy(rowsOf, by, measure)}) as amounts (value, amount)
      group by 1 having sum(amount) > 0 order by 2 desc, value collate "C" limit ${limit}`)),
  ]);
}

async function amountsBy(rowsOf: RowsOf, by: string, measure: Measure): Promise<SQL> {
  if (by === "session") return rowsOf(SESSIONS, ["session_id", measure]);
  if (by === "prefix") return rowsOf(PREFIXES, ["prefix_digest", measure]);
  const amount = sql.raw(measure);
  // The dispatches without the tag are the whole, less those that have it.
  return sql`
    with tagged as (
      select value, ${amount} from ${await rowsOf(TAGS, ["key", "value", measure])} as tags
      where key = ${by.slice(TAG_PREFIX.length)} and value <> ''
    )
    select * from tagged
    union all select null, sum(${amount}) - (select coalesce(sum(${amount}), 0) from tagged)
    from ${await rowsOf(CONTENTS, [measure])} as whole`;
}
