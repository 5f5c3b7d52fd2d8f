import { and, asc, eq, gt } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches, rollupChanges, rollups } from "@/lib/db/schema";
import { noteStored } from "./changes";

const PAGE_SIZE = 2000;

/** Throws a project's rollups away, and notes every dispatch as new. The caller holds the project's lock alone. */
export async function restartRollups(tx: Database, projectId: number): Promise<void> {
  for (const table of [rollups, rollupChanges]) await tx.delete(table).where(eq(table.projectId, projectId));
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page: { id: string }[] = await tx
      .select({ id: dispatches.id })
      .from(dispatches)
      .where(and(eq(dispatches.projectId, projectId), gt(dispatches.id, after)))
      .orderBy(asc(dispatches.id))
      .limit(PAGE_SIZE);
    await noteStored(
      tx,
      projectId,
      page.map(({ id }) => id),
      1,
    );
    after = page[PAGE_SIZE - 1]?.id;
  }
}
