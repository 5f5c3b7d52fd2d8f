import { type SQL, sql } from "drizzle-orm";
import { wholeNumbers } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { QUARTER_MS } from "./views";

// Notes which quarter hours have to be summarised again.

/** The quarter hour of a row's `started_at`. */
export const QUARTER = sql.raw(`floor(date_part('epoch', started_at) * 1000 / ${QUARTER_MS})::int`);

/** Takes the quarter hour of each dispatch that changed. */
export async function markStale(tx: Database, projectId: number, quarters: readonly number[]): Promise<void> {
  await mark(tx, projectId, sql`select unnest(${wholeNumbers(quarters)})`);
}

/** What a fallback cost extra follows the prices of its first leg, though none of its attempts may be repriced. */
export async function markFallbacksStale(tx: Database, projectId: number): Promise<void> {
  await mark(tx, projectId, sql`select ${QUARTER} from dispatches where project_id = ${projectId} and changed_leg`);
}

function mark(tx: Database, projectId: number, quarters: SQL) {
  return tx.execute(sql`
    insert into stale_quarters (project_id, start, changes, changed_at)
    select ${projectId}::int, start, count(*), now() from (${quarters}) as changed (start) group by start
    on conflict (project_id, start) do update set changes = stale_quarters.changes + excluded.changes, changed_at = now()`);
}
