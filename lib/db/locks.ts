import { sql } from "drizzle-orm";
import { textArray } from "./bulk";
import type { Database } from "./database";

// All are held until the transaction ends, which is the only kind that works through PgBouncer.
// The first key is the project. The second is a stripe of its sessions, or one of these.
const PRICES = -1;
const MIGRATIONS = -2;

/** Sessions share locks, so that a batch of any size fits in Postgres's lock table. */
const STRIPES = 128;

/** Writers share this; a change of price waits for them, so no attempt is stored at a rate that was just replaced. */
export async function lockPrices(tx: Database, projectId: number, purpose: "use" | "change"): Promise<void> {
  const lock = purpose === "use" ? sql`pg_advisory_xact_lock_shared` : sql`pg_advisory_xact_lock`;
  await tx.execute(sql`select ${lock}(${projectId}::int, ${PRICES}::int)`);
}

/** Locks are taken in one order, so two batches cannot each wait for the other. */
export async function lockSessions(tx: Database, projectId: number, sessionIds: readonly string[]): Promise<void> {
  await tx.execute(sql`
    select pg_advisory_xact_lock(${projectId}::int, stripe)
    from (
      select distinct hashtext(session_id) & ${STRIPES - 1}::int as stripe
      from unnest(${textArray(sessionIds)}) as session_id
      order by stripe
    ) as stripes`);
}

export async function lockMigrations(tx: Database): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(0, ${MIGRATIONS}::int)`);
}
