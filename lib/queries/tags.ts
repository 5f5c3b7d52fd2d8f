import { sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches } from "@/lib/db/schema";
import { selectedDispatches } from "./conditions";
import type { Scope } from "./scope";

const MAX_KEYS = 200;

/** The tag keys on the selected dispatches, the most used first. */
export async function tagKeys(db: Database, scope: Scope): Promise<{ key: string; dispatches: number }[]> {
  const rows = await db.execute<{ key: string; dispatches: number }>(sql`
    select key, count(*)::int as dispatches
    from ${dispatches}, jsonb_object_keys(tags) as key
    where ${selectedDispatches(scope)}
    group by key order by 2 desc, key limit ${MAX_KEYS}`);
  return [...rows];
}
