import { setImmediate as yieldToOthers } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { tryLockRollups } from "@/lib/db/locks";
import { writeProject } from "@/lib/db/write";
import { bucketChanges, type Change } from "./bucket-changes";
import { DAY_MS } from "./buckets";
import { decodeFacts } from "./facts";
import { storeChanges } from "./store";

/** About 40,000 dispatches. */
export const FOLD_BYTES = 8_000_000;
/** Days are stored once this many dispatches have been counted, which bounds the cells in memory. */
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
    for (const day of await byDay(taken)) {
      batch = batch.concat(day);
      if (batch.length >= STORE_AFTER) await storeChanges(tx, projectId, await bucketChanges(batch.splice(0)));
    }
    await storeChanges(tx, projectId, await bucketChanges(batch));
    return taken.length;
  });
}

/** No bucket crosses a UTC day, so going day by day rewrites each only once. */
async function byDay(changes: readonly { sign: number; facts: string }[]): Promise<Iterable<Change[]>> {
  const days = new Map<number, Change[]>();
  for (const { sign, facts: text } of changes) {
    for (const facts of decodeFacts(text)) {
      const number = Math.floor(facts.startedAt / DAY_MS);
      const day = days.get(number) ?? [];
      days.set(number, day);
      day.push({ facts, sign });
    }
    await yieldToOthers();
  }
  return days.values();
}
