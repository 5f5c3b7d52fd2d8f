import { setTimeout as sleep } from "node:timers/promises";
import { eq, isNull, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { deleteKeys } from "@/lib/server/access/keys";
import type { Database } from "@/lib/server/db/database";
import { lockProject, write, writeProject } from "@/lib/server/db/locks";
import { alerts, PROJECT_TABLES, projects } from "@/lib/server/db/schema";
import { log } from "@/lib/server/process/log";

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

/** How long a request spends on the rows. The background step removes any that are left. */
const PURGE_AT_ONCE_MS = 5000;

/** The project, its keys and its alerts are out of reach at once, and its name is free. Its rows go in batches. */
export async function deleteProject(db: Database, projectId: number): Promise<void> {
  await writeProject(db, projectId, "alone", (tx) => markDeleted(tx, projectId));
  log.info({ project_id: projectId }, "project deleted");
  await purge(db, projectId, AbortSignal.timeout(PURGE_AT_ONCE_MS));
}

/** The caller holds the project's lock alone. */
export async function markDeleted(tx: Database, projectId: number): Promise<void> {
  await tx.update(projects).set({ name: null }).where(eq(projects.id, projectId));
  await deleteKeys(tx, projectId);
  await tx.delete(alerts).where(eq(alerts.projectId, projectId));
}

export async function purgeDeletedProjects(db: Database, signal: AbortSignal): Promise<void> {
  for (const { id } of await db.select().from(projects).where(isNull(projects.name))) await purge(db, id, signal);
}

async function purge(db: Database, projectId: number, signal: AbortSignal): Promise<void> {
  // Two that purge at once would choose the same rows, and the one that lost them would take the table for empty.
  const inTurn = (table: PgTable) =>
    write(db, async (tx) => {
      await lockProject(tx, projectId);
      return deleteBatch(tx, table, projectId);
    });
  for (const table of PROJECT_TABLES) await untilDone(() => inTurn(table), signal);
  if (!signal.aborted) await db.delete(projects).where(eq(projects.id, projectId));
}
