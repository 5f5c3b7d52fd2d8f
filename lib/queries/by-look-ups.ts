import { sql } from "drizzle-orm";
import { type Database, readTogether } from "@/lib/db/database";

/**
 * For reads that look up some thousands of rows by key. Postgres's defaults price a look-up as a seek on a spinning
 * disk, so it would scan whole tables instead, and spend longer compiling the query than running it.
 */
export function readByLookUps<Result>(db: Database, work: (tx: Database) => Promise<Result>): Promise<Result> {
  return readTogether(db, async (tx) => {
    await tx.execute(sql`select set_config('jit', 'off', true), set_config('random_page_cost', '1.1', true)`);
    return work(tx);
  });
}
