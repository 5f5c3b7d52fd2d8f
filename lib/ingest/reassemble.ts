import { and, eq } from "drizzle-orm";
import { isAnyOf } from "@/lib/db/bulk";
import { dispatches } from "@/lib/db/schema";
import { digestOf } from "@/lib/sources/digest";
import { assembleAll } from "@/lib/sources/group";
import type { Batch } from "./batch";
import { partsOfGroups } from "./groups";
import { insertDispatches } from "./store-dispatches";

/** Makes these groups' dispatches match their stored parts. One that comes out the same is left as it is, price and all. */
export async function reassemble(batch: Batch, groupKeys: readonly string[]): Promise<void> {
  if (groupKeys.length === 0) return;
  const { tx, projectId } = batch;
  const inProject = eq(dispatches.projectId, projectId);

  const parts = await partsOfGroups(batch, groupKeys);
  const assembled = assembleAll(parts).map((made) => ({ ...made, digest: digestOf(made.dispatch) }));
  const stored = await tx
    .select({ id: dispatches.id, digest: dispatches.digest })
    .from(dispatches)
    .where(and(inProject, isAnyOf(dispatches.groupKey, groupKeys)));

  const storedDigests = new Set(stored.map(({ digest }) => digest));
  const assembledDigests = new Set(assembled.map(({ digest }) => digest));
  const fresh = assembled.filter(({ digest }) => !storedDigests.has(digest));
  const stale = stored.filter(({ digest }) => !assembledDigests.has(digest));

  // A fresh id may also be held by an exported copy of the same dispatch, which the original replaces.
  const outdated = [...stale.map(({ id }) => id), ...fresh.map(({ dispatch }) => dispatch.id)];
  if (outdated.length > 0) await tx.delete(dispatches).where(and(inProject, isAnyOf(dispatches.id, outdated)));
  if (fresh.length > 0) await insertDispatches(batch, fresh);
}
