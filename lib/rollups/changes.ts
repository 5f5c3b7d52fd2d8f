import { and, eq, type SQL, sql } from "drizzle-orm";
import { isAnyOf, slices } from "@/lib/db/bulk";
import type { Database } from "@/lib/db/database";
import { dispatches, rollupChanges } from "@/lib/db/schema";
import { encodeFacts, type Facts } from "./facts";
import { STORED_FACTS } from "./stored-facts";

// Whatever adds, removes or alters a dispatch goes through here, in the same transaction. Rollups and the changes that
// have yet to be folded into them therefore add up to the rows at every moment.

export async function noteAdded(tx: Database, projectId: number, added: readonly Facts[]): Promise<void> {
  if (added.length === 0) return;
  await tx.insert(rollupChanges).values({ projectId, sign: 1, facts: encodeFacts(added) });
}

/** Deletes the project's dispatches that match, and returns how many. */
export async function deleteDispatches(tx: Database, projectId: number, where: SQL, limit?: number): Promise<number> {
  // The lock keeps a second writer from taking the same dispatch out of the rollups again.
  const doomed = await tx.execute<{ id: string }>(sql`
    select id from dispatches where project_id = ${projectId} and ${where} limit ${limit ?? null} for update`);
  for (const ids of slices(doomed.map(({ id }) => id))) {
    await noteStored(tx, projectId, ids, -1);
    await tx.delete(dispatches).where(withIds(projectId, ids));
  }
  return doomed.length;
}

/** For work that alters these dispatches' rows in place. The caller holds the project's lock alone. */
export async function altering(tx: Database, projectId: number, ids: readonly string[], work: () => Promise<unknown>) {
  await noteStored(tx, projectId, ids, -1);
  await work();
  await noteStored(tx, projectId, ids, 1);
}

/** Adds stored dispatches to the rollups, or takes them out. */
export async function noteStored(tx: Database, projectId: number, ids: readonly string[], sign: 1 | -1): Promise<void> {
  await tx.execute(sql`
    insert into rollup_changes (project_id, sign, facts)
    select ${projectId}::int, ${sign}::smallint, ${STORED_FACTS} from dispatches where ${withIds(projectId, ids)}`);
}

function withIds(projectId: number, ids: readonly string[]): SQL | undefined {
  return and(eq(dispatches.projectId, projectId), isAnyOf(dispatches.id, ids));
}
