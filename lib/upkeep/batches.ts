import { setTimeout as sleep } from "node:timers/promises";
import { type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Database } from "@/lib/db/database";

/** Small enough that ingest and pages, which may be waiting behind it, hardly notice. */
export const BATCH_ROWS = 500;

const GAP_MS = 25;

/** Deletes up to a batch of a project's rows, and returns how many. */
export async function deleteBatch(db: Database, table: PgTable, projectId: number, where = sql`true`): Promise<number> {
  const chosen: SQL = sql`select ctid from ${table} where project_id = ${projectId} and ${where} limit ${BATCH_ROWS}`;
  const deleted = await db.execute(sql`delete from ${table} where ctid = any(array(${chosen}))`);
  return deleted.count;
}

/** Repeats a step until it finds nothing to do or the signal comes, and adds up what it did. */
export async function untilDone(step: () => Promise<number>, signal?: AbortSignal): Promise<number> {
  let total = 0;
  while (!signal?.aborted) {
    const done = await step();
    if (done === 0) break;
    total += done;
    // Writers look for a gap in which the project's lock is free.
    await sleep(GAP_MS);
  }
  return total;
}
