import { sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { tryLockRollups } from "@/lib/db/locks";
import { writeProject } from "@/lib/db/write";
import { eachInBackground } from "@/lib/turns";
import { bucketChanges, type Change } from "./bucket-changes";
import { bucketOf, LONGEST_SPAN } from "./buckets";
import { decodeFacts } from "./facts";
import { storeChanges } from "./store";

/** About 40,000 dispatches. */
export const FOLD_BYTES = 8_000_000;
/** Buckets are stored once this many dispatches have been counted, which bounds the cells in memory. */
const STORE_AFTER = 2000;

/** Folds a project's oldest changes into its rollups, unless another process is doing so. Returns how many it took. */
export function fold(db: Database, projectId: number): Promise<number> {
  return writeProject(db, projectId, "shared", async (tx) => {
    if (!(await tryLockRollups(tx, projectId))) return 0;
    const taken = await tx.execute<{ sign: number; facts: string }>(sql`
      delete from rollup_changes where project_id = ${projectId} and id = any(array(
        select id from (
          select id, sum(octet_length(facts)) over (order by id) - octet_length(facts) as bytes_before
          from rollup_changes where project_id = ${projectId}
        ) as waiting where bytes_before < ${FOLD_BYTES}))
      returning sign, facts`);

    let batch: Change[] = [];
    for (const stretch of await byLongestBucket(taken)) {
      batch = batch.concat(stretch);
      if (batch.length >= STORE_AFTER) await storeChanges(tx, projectId, await bucketChanges(batch.splice(0)));
    }
    await storeChanges(tx, projectId, await bucketChanges(batch));
    return taken.length;
  });
}

/** No shorter bucket crosses one of these, so going through them in turn rewrites each bucket only once. */
async function byLongestBucket(changes: readonly { sign: number; facts: string }[]): Promise<Iterable<Change[]>> {
  const buckets = new Map<number, Change[]>();
  await eachInBackground(changes, ({ sign, facts: text }) => {
    for (const facts of decodeFacts(text)) {
      const start = bucketOf(facts.startedAt, LONGEST_SPAN);
      const bucket = buckets.get(start) ?? [];
      buckets.set(start, bucket);
      bucket.push({ facts, sign });
    }
  });
  return buckets.values();
}
