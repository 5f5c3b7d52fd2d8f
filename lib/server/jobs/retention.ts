import { and, eq, isNotNull, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { DAY_MS } from "@/lib/base/units";
import { isAnyOf } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { dispatches, events, ingestErrors, projects, records } from "@/lib/server/db/schema";
import { log } from "@/lib/server/process/log";
import { deleteDispatches } from "@/lib/server/rollups/changes";
import { BATCH_ROWS, deleteBatch, untilDone } from "./delete-project";

/** Null keeps everything. It ends a restore's hold. Nothing is deleted until the background step's next turn. */
export async function setRetention(db: Database, projectId: number, days: number | null): Promise<void> {
  await db.update(projects).set({ retentionDays: days, retentionHeldUntil: null }).where(eq(projects.id, projectId));
  log.info({ project_id: projectId, days }, "retention set");
}

/** Deletes what is older than its project's retention. */
export async function applyRetention(db: Database, signal: AbortSignal, nowMs = Date.now()): Promise<void> {
  const notHeld = or(isNull(projects.retentionHeldUntil), lte(projects.retentionHeldUntil, nowMs));
  const limited = and(isNotNull(projects.retentionDays), isNotNull(projects.name), notHeld);
  // In a new order each time, so that one project's backlog cannot keep the others waiting.
  for (const { id, retentionDays } of await db.select().from(projects).where(limited).orderBy(sql`random()`)) {
    if (retentionDays === null) continue;
    const cutoff = sql`${new Date(nowMs - retentionDays * DAY_MS).toISOString()}::timestamptz`;
    const step = (tx: Database) => expireBatch(tx, id, cutoff, retentionDays);
    // Taking the lock holds up ingest, so first see whether there is any call for it.
    const rows = await untilDone(
      async () => ((await hasExpired(db, id, cutoff)) ? writeProject(db, id, "alone", step) : 0),
      signal,
    );
    if (rows > 0) log.info({ project_id: id, rows }, "deleted rows that were past their retention");
  }
}

/** The rows that can go by themselves. */
function expired(cutoff: SQL): [PgTable, SQL][] {
  // A header or a link serves its whole session, so it stays until all of that is old and assembled from nothing.
  const ofEndedSession = sql`at < ${cutoff} and role <> 'member' and not exists (
    select from records as other
    where other.project_id = records.project_id and other.session_id = records.session_id
      and (other.role = 'member' or other.at >= ${cutoff})
  ) and not exists (
    select from records as child where child.project_id = records.project_id and child.parent_id = records.id
      and records.session_id is null)`;
  return [
    [dispatches, sql`started_at < ${cutoff} and group_key is null`],
    [events, sql`at < ${cutoff}`],
    [records, sql`at < ${cutoff} and role = 'note'`],
    [records, ofEndedSession],
    [ingestErrors, sql`at < ${cutoff}`],
  ];
}

/** A group goes whole or not at all: what was left of it would be assembled into a dispatch that never happened. */
function expiredGroups(projectId: number, cutoff: SQL, limit: number): SQL {
  return sql`
    select group_key from records as old
    where project_id = ${projectId} and role = 'member' and at < ${cutoff}
      and not exists (select from records where project_id = ${projectId} and group_key = old.group_key and at >= ${cutoff})
      and not exists (
        select from dispatches where project_id = ${projectId} and group_key = old.group_key and started_at >= ${cutoff})
    limit ${limit}`;
}

async function hasExpired(db: Database, projectId: number, cutoff: SQL): Promise<boolean> {
  const rows = expired(cutoff).map(
    ([table, where]) => sql`select from ${table} where project_id = ${projectId} and ${where}`,
  );
  const checks = [expiredGroups(projectId, cutoff, 1), ...rows].map((query) => sql`exists (${query})`);
  return (await db.execute(sql`select where ${sql.join(checks, sql` or `)}`)).length > 0;
}

async function expireBatch(tx: Database, projectId: number, cutoff: SQL, days: number): Promise<number> {
  // Someone who has just seen their mistake and turned retention off must not lose another batch.
  if ((await tx.$count(projects, and(eq(projects.id, projectId), eq(projects.retentionDays, days)))) === 0) return 0;

  const groups = await tx.execute<{ group_key: string }>(expiredGroups(projectId, cutoff, BATCH_ROWS));
  const groupKeys = groups.map((row) => row.group_key);
  let rows = await deleteDispatches(tx, projectId, isAnyOf(dispatches.groupKey, groupKeys), { upkeep: true });
  rows += (await tx.delete(records).where(and(eq(records.projectId, projectId), isAnyOf(records.groupKey, groupKeys))))
    .count;
  for (const [table, where] of expired(cutoff)) {
    const deleting =
      table === dispatches
        ? deleteDispatches(tx, projectId, where, { upkeep: true, limit: BATCH_ROWS })
        : deleteBatch(tx, table, projectId, where);
    rows += await deleting;
  }
  return rows;
}
