import { and, eq } from "drizzle-orm";
import { isAnyOf, slices } from "@/lib/db/bulk";
import { dispatches } from "@/lib/db/schema";
import { deleteDispatches } from "@/lib/rollups/changes";
import { digestOf } from "@/lib/sources/digest";
import { assembleAll } from "@/lib/sources/group";
import type { Batch } from "./batch";
import { partsOfGroups } from "./groups";
import { refuseTooManyAttempts } from "./limits";
import { insertDispatches, type NewDispatch } from "./store-dispatches";

/**
 * Makes these groups' dispatches match their stored parts, and returns how many were added, changed or removed.
 * One that comes out the same is left as it is, price and all.
 */
export async function reassemble(batch: Batch, groupKeys: readonly string[]): Promise<number> {
  let changed = 0;
  for (const slice of slices(groupKeys)) changed += await reassembleSlice(batch, slice);
  return changed;
}

async function reassembleSlice(batch: Batch, groupKeys: readonly string[]): Promise<number> {
  const { tx, projectId } = batch;
  const inProject = eq(dispatches.projectId, projectId);

  const assembled: NewDispatch[] = [];
  let attempts = 0;
  for (const made of assembleAll(await partsOfGroups(batch, groupKeys))) {
    // One short line can stand for a thousand attempts.
    attempts += made.dispatch.attempts.length;
    refuseTooManyAttempts(attempts);
    assembled.push({ ...made, digest: digestOf(made.dispatch) });
  }
  const stored = await tx
    .select({ id: dispatches.id, digest: dispatches.digest })
    .from(dispatches)
    .where(and(inProject, isAnyOf(dispatches.groupKey, groupKeys)));

  const storedDigests = new Set(stored.map(({ digest }) => digest));
  const assembledDigests = new Set(assembled.map(({ digest }) => digest));
  const fresh = assembled.filter(({ digest }) => !storedDigests.has(digest));
  const stale = stored.filter(({ digest }) => !assembledDigests.has(digest));

  // A fresh id may also be held by an exported copy of the same dispatch, which the original replaces.
  const outdated = [...new Set([...stale.map(({ id }) => id), ...fresh.map(({ dispatch }) => dispatch.id)])];
  if (outdated.length > 0) await deleteDispatches(tx, projectId, isAnyOf(dispatches.id, outdated));
  await insertDispatches(batch, fresh);
  return outdated.length;
}
