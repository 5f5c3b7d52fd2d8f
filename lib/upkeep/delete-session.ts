import { and, eq, inArray, sql } from "drizzle-orm";
import { isAnyOf } from "@/lib/db/bulk";
import type { Database } from "@/lib/db/database";
import { dispatches, events, ingestErrors, records } from "@/lib/db/schema";
import { writeProject } from "@/lib/db/write";
import { deleteDispatches } from "@/lib/rollups/changes";
import type { DeletedSession } from "@/lib/wire/upkeep";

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
    const parts = and(eq(records.projectId, projectId), isAnyOf(records.sessionId, holders));

    const deletedDispatches = await deleteDispatches(tx, projectId, eq(dispatches.sessionId, sessionId));
    // Another session's dispatches in those traces stay, as whole ones that need no spans.
    await tx
      .update(dispatches)
      .set({ groupKey: null })
      .where(
        and(
          eq(dispatches.projectId, projectId),
          sql`${dispatches.groupKey} in (select group_key from records where ${parts})`,
        ),
      );
    const deletedParts = await tx.delete(records).where(parts);
    await tx.delete(ingestErrors).where(ofSession(ingestErrors));
    const deletedEvents = await tx.delete(events).where(ofSession(events));
    if (deletedDispatches + deletedEvents.count + deletedParts.count === 0) return null;
    return { dispatches: deletedDispatches, events: deletedEvents.count };
  });
}
