import { sql } from "drizzle-orm";
import type { Dispatch } from "@/lib/core/ledger/dispatch";
import { ranksOf, toAttemptRow } from "@/lib/server/db/attempt-rows";
import { insertAll, insertNew, slices } from "@/lib/server/db/bulk";
import { attempts, dispatches } from "@/lib/server/db/schema";
import { beforeAddingAttempts, FEW_ROWS } from "@/lib/server/db/statistics";
import { mapInTurns } from "@/lib/server/process/turns";
import { noteAdded } from "@/lib/server/rollups/changes";
import type { Batch } from "./batch";

export interface NewDispatch {
  dispatch: Dispatch;
  digest: string;
  groupKey?: string;
}

/** Stores the dispatches whose ids are free, with their attempts priced, and returns those ids. */
export async function insertDispatches(batch: Batch, given: readonly NewDispatch[]): Promise<string[]> {
  const ids: string[] = [];
  for (const slice of slices(given, ({ dispatch }) => Math.max(1, dispatch.attempts.length))) {
    ids.push(...(await insertSlice(batch, slice)));
  }
  return ids;
}

async function insertSlice(batch: Batch, given: readonly NewDispatch[]): Promise<string[]> {
  const { tx, projectId } = batch;
  const rows = await mapInTurns(given, (one) => toRow(batch, one));
  const inserted = await tx.execute<{ id: string }>(sql`${insertNew(dispatches, rows)} returning id`);
  const ids = new Set(inserted.map(({ id }) => id));

  const added = rows.filter(({ id }) => ids.has(id));
  const attemptRows = added.flatMap((row) => row.attempts);
  if (attemptRows.length >= FEW_ROWS) await beforeAddingAttempts(tx);
  await Promise.all([
    attemptRows.length > 0 && tx.execute(insertAll(attempts, attemptRows)),
    noteAdded(tx, projectId, added),
  ]);
  batch.identified.push(...added.filter((row) => row.attempts.some(({ replyId, requestId }) => replyId || requestId)));
  return [...ids];
}

function toRow({ projectId, receivedAt, pricer }: Batch, { dispatch, digest, groupKey }: NewDispatch) {
  const priced = dispatch.attempts.map((one) => toAttemptRow(projectId, dispatch.id, one, pricer.columnsFor(one)));
  const stored = { projectId, digest, groupKey: groupKey ?? null, receivedAt, attemptCount: priced.length };
  return Object.assign(stored, dispatch as Omit<Dispatch, "attempts">, ranksOf(dispatch.startedAt, priced), {
    attempts: priced,
  });
}
