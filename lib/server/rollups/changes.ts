import { and, eq, type SQL, sql } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { plural } from "@/lib/base/numbers";
import type { Step } from "@/lib/contract/progress";
import { isAnyOf, slices } from "@/lib/server/db/bulk";
import { cursorPages, type Database } from "@/lib/server/db/database";
import { counters, DERIVED_TABLES, dispatches } from "@/lib/server/db/schema";
import { encodeFacts, type Facts, STORED_FACTS } from "./facts";
import { IS_OUR_FORMAT } from "./format";

// Whatever adds, removes or alters a dispatch goes through here, in the same transaction. Rollups and the changes that
// have yet to be folded into them therefore add up to the rows at every moment.

export async function noteAdded(tx: Database, projectId: number, added: readonly Facts[]): Promise<void> {
  if (added.length === 0) return;
  await note(tx, projectId, 1, sql`${encodeFacts(added)}::text`);
}

interface Deletion {
  /** Someone asked for it, or retention did. Otherwise a later or fuller record takes the dispatches' place. */
  upkeep?: boolean;
  limit?: number;
}

/** Deletes the project's dispatches that match, and returns how many. */
export async function deleteDispatches(tx: Database, projectId: number, where: SQL, { upkeep, limit }: Deletion = {}) {
  // The lock keeps a second writer from taking the same dispatch out of the rollups again.
  const doomed = await tx.execute<{ id: string }>(sql`
    select id from dispatches where project_id = ${projectId} and ${where} limit ${limit ?? null} for update`);
  for (const ids of slices(doomed.map(({ id }) => id))) {
    await noteStored(tx, projectId, ids, -1, upkeep);
    await tx.delete(dispatches).where(withIds(projectId, ids));
  }
  return doomed.length;
}

/** For work that alters these dispatches' rows in place. The caller holds the project's lock alone. */
export async function altering(tx: Database, projectId: number, ids: readonly string[], work: () => Promise<unknown>) {
  await noteStored(tx, projectId, ids, -1, true);
  await work();
  await noteStored(tx, projectId, ids, 1, true);
}

/** Adds stored dispatches to the rollups, or takes them out. */
async function noteStored(tx: Database, projectId: number, ids: readonly string[], sign: 1 | -1, upkeep = false) {
  const facts = sql`(select ${STORED_FACTS} from dispatches where ${withIds(projectId, ids)})`;
  await note(tx, projectId, sign, facts, upkeep);
}

async function note(tx: Database, projectId: number, sign: 1 | -1, facts: SQL, upkeep = false): Promise<void> {
  const { count } = await tx.execute(sql`
    insert into rollup_changes (project_id, sign, upkeep, facts)
    select ${projectId}::int, ${sign}::smallint, ${upkeep}::boolean, ${facts} where ${IS_OUR_FORMAT}`);
  if (count === 0)
    throw new LegworkError("unavailable", "Another version of Legwork now serves this database; upgrade this one.");
}

function withIds(projectId: number, ids: readonly string[]): SQL | undefined {
  return and(eq(dispatches.projectId, projectId), isAnyOf(dispatches.id, ids));
}

/** Throws a project's rollups away, and notes every dispatch as new. The caller holds the project's lock alone. */
export async function restartRollups(tx: Database, projectId: number, step?: Step): Promise<void> {
  for (const table of DERIVED_TABLES) await tx.delete(table).where(eq(table.projectId, projectId));
  await tx.update(counters).set({ held: "0" }).where(eq(counters.projectId, projectId));
  // In order of time, so that each fold has few buckets to rewrite.
  const inOrder = sql`select id from dispatches where project_id = ${projectId} order by started_at`;
  let counted = 0;
  for await (const page of cursorPages<{ id: string }>(tx, inOrder)) {
    const ids = page.map(({ id }) => id);
    if (ids.length > 0) await noteStored(tx, projectId, ids, 1);
    counted += ids.length;
    step?.(`Added up ${plural(counted, "dispatch", "dispatches")}`);
  }
}
