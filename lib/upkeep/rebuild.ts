import { and, asc, eq, gt, isNotNull } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { records } from "@/lib/db/schema";
import { writeProject } from "@/lib/db/write";
import { reassemble } from "@/lib/ingest/reassemble";
import { pricerFor } from "@/lib/prices/pricer";
import { restartRollups } from "@/lib/rollups/rebuild";
import type { RebuildReply } from "@/lib/wire/upkeep";
import { BATCH_ROWS } from "./batches";

/**
 * Assembles one batch of a project's groups again from their stored parts, beginning after the cursor. The last batch
 * also starts the rollups afresh.
 */
export function rebuildBatch(db: Database, projectId: number, cursor: string | undefined): Promise<RebuildReply> {
  const after = cursor === undefined ? isNotNull(records.groupKey) : gt(records.groupKey, cursor);
  return writeProject(db, projectId, "alone", async (tx) => {
    const rows = await tx
      .selectDistinct({ key: records.groupKey })
      .from(records)
      .where(and(eq(records.projectId, projectId), after))
      .orderBy(asc(records.groupKey))
      .limit(BATCH_ROWS);
    const groupKeys = rows.flatMap(({ key }) => key ?? []);
    const pricer = await pricerFor(tx, projectId);
    const changed = await reassemble({ tx, projectId, receivedAt: Date.now(), pricer }, groupKeys);
    await pricer.saveRates();
    const next_cursor = groupKeys[BATCH_ROWS - 1] ?? null;
    if (next_cursor === null) await restartRollups(tx, projectId);
    return { groups: groupKeys.length, changed, next_cursor };
  });
}
