import { and, eq, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { digestOf } from "@/lib/base/digest";
import type { DeletedSession } from "@/lib/contract/schemas/project";
import type { Dispatch } from "@/lib/core/ledger/dispatch";
import type { Part } from "@/lib/formats/source";
import { assembleAll } from "@/lib/formats/sources";
import { isAnyOf, unnest } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { dispatches, events, ingestErrors, records } from "@/lib/server/db/schema";
import { mapInTurns } from "@/lib/server/process/turns";
import { deleteDispatches } from "@/lib/server/rollups/changes";

/** Deletes a session's dispatches and events, and the lines and spans that could assemble them again. Null if it had none. */
export function deleteSession(db: Database, projectId: number, sessionId: string): Promise<DeletedSession | null> {
  const ofSession = (table: typeof dispatches | typeof events | typeof ingestErrors) =>
    and(eq(table.projectId, projectId), eq(table.sessionId, sessionId));

  return writeProject(db, projectId, "alone", async (tx) => {
    // Spans are kept by their trace, and not by the session that they name.
    const groups = tx.select({ key: dispatches.groupKey }).from(dispatches).where(ofSession(dispatches));
    const traces = await tx
      .selectDistinct({ id: records.sessionId })
      .from(records)
      .where(and(eq(records.projectId, projectId), inArray(records.groupKey, groups)));
    const holders = [sessionId, ...traces.flatMap(({ id }) => id ?? [])];

    const deletedDispatches = await deleteDispatches(tx, projectId, eq(dispatches.sessionId, sessionId), {
      upkeep: true,
    });
    const shared = await stillInUse(tx, projectId, holders);
    const unshared = holders.filter((id) => !shared.includes(id));
    let deletedParts = (await tx.delete(records).where(heldBy(projectId, unshared))).count;
    for (const trace of shared) deletedParts += await deleteShare(tx, projectId, trace, sessionId);
    await tx.delete(ingestErrors).where(ofSession(ingestErrors));
    const deletedEvents = await tx.delete(events).where(ofSession(events));
    if (deletedDispatches + deletedEvents.count + deletedParts === 0) return null;
    return { dispatches: deletedDispatches, events: deletedEvents.count };
  });
}

function heldBy(projectId: number, holders: readonly string[]): SQL | undefined {
  return and(eq(records.projectId, projectId), isAnyOf(records.sessionId, holders));
}

/** Those of these traces that a stored dispatch was assembled from. */
async function stillInUse(tx: Database, projectId: number, traces: readonly string[]): Promise<string[]> {
  const isAssembled = sql`exists (
    select from dispatches where project_id = ${projectId} and group_key = records.group_key)`;
  const rows = await tx
    .selectDistinct({ id: records.sessionId })
    .from(records)
    .where(and(heldBy(projectId, traces), isNotNull(records.groupKey), isAssembled));
  return rows.flatMap(({ id }) => id ?? []);
}

/** Deletes the session's own spans from a trace that other sessions share, and returns how many. */
async function deleteShare(tx: Database, projectId: number, trace: string, sessionId: string): Promise<number> {
  const ofTrace = heldBy(projectId, [trace]);
  const parts = await tx.select().from(records).where(ofTrace);
  const others = await partsOfOthers(parts, sessionId);
  if (others === null) {
    // The spans cannot be told apart, so all of them go. The other dispatches stay, as whole ones that need no spans.
    const groups = tx.select({ key: records.groupKey }).from(records).where(ofTrace);
    const inTrace = and(eq(dispatches.projectId, projectId), inArray(dispatches.groupKey, groups));
    await tx.update(dispatches).set({ groupKey: null }).where(inTrace);
  }
  const kept = new Set(others);
  const own = parts.filter((part) => !kept.has(part));
  const keys = unnest({ source: records.source, id: records.id }, own);
  return (await tx.delete(records).where(and(ofTrace, sql`(source, id) in (select * from ${keys})`))).count;
}

/**
 * Of the parts of a trace that several sessions share, those that are not this session's: they assemble into exactly
 * the other sessions' dispatches. Null where no such parts are found.
 *
 * A part does not say which dispatch it went into, so parts are taken out and what remains is assembled as a check.
 */
async function partsOfOthers(parts: readonly Part[], sessionId: string): Promise<readonly Part[] | null> {
  const others = (await dispatchesIn(parts)).filter((dispatch) => dispatch.sessionId !== sessionId);
  const notNaming = parts.filter(({ data }) => !JSON.stringify(data).includes(JSON.stringify(sessionId)));
  // A part can name the session and still be needed, as a wrapper around another session's calls is.
  return (await trimmedTo(others, notNaming)) ?? trimmedTo(others, parts);
}

/** A dispatch has the id of its first part. Removing that part shortens an unwanted dispatch, until none is left. */
async function trimmedTo(wanted: readonly Dispatch[], parts: readonly Part[]): Promise<readonly Part[] | null> {
  const digests = new Map(wanted.map((dispatch) => [dispatch.id, digestOf(dispatch)]));
  for (let left = parts; ; ) {
    const assembled = await dispatchesIn(left);
    const unwanted = new Set(assembled.map(({ id }) => id).filter((id) => !digests.has(id)));
    const fewer = left.filter(({ id }) => !unwanted.has(id));
    if (fewer.length === left.length) {
      const unchanged = assembled.every((dispatch) => digests.get(dispatch.id) === digestOf(dispatch));
      return unchanged && assembled.length === wanted.length ? left : null;
    }
    left = fewer;
  }
}

function dispatchesIn(parts: readonly Part[]): Promise<Dispatch[]> {
  return mapInTurns(assembleAll(parts), ({ dispatch }) => dispatch);
}
