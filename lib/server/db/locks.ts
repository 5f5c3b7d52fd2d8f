import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { errorCodeOf, LegworkError } from "@/lib/base/errors";
import { inline, textArray } from "./bulk";
import type { Database } from "./database";
import { refuseNewer, STORED_VERSION } from "./version";

// All are held until the transaction ends, which is the only kind that works through PgBouncer.
// The first key is the project, or 0 for none. The second is a stripe of names, or one of these.
const PROJECT = -1;
const MIGRATIONS = -2;
const ROLLUPS = -3;
const COPIES = -4;

/** Sessions share locks, so that a batch of any size fits in Postgres's lock table. */
const STRIPES = 128;

/** So that the schema cannot change under a write. */
const HOLD_OFF_MIGRATIONS = sql`pg_advisory_xact_lock_shared(0, ${inline(MIGRATIONS)})`;

export async function lockProject(tx: Database, projectId: number): Promise<void> {
  await tx.execute(sql`select ${HOLD_OFF_MIGRATIONS}, pg_advisory_xact_lock(${projectId}::int, ${PROJECT}::int)`);
}

/** False while someone has the project alone, or is waiting to. */
async function tryShareProject(tx: Database, projectId: number): Promise<boolean> {
  const [lock] = await tx.execute<{ shared: boolean }>(
    sql`select ${HOLD_OFF_MIGRATIONS}, pg_try_advisory_xact_lock_shared(${inline(projectId)}, ${inline(PROJECT)}) as shared`,
  );
  return lock?.shared === true;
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

/** False if another transaction has it, and this one does not wait. */
export async function lockRollups(tx: Database, projectId: number, wait = false): Promise<boolean> {
  const lock = wait ? sql`pg_advisory_xact_lock` : sql`pg_try_advisory_xact_lock`;
  const [row] = await tx.execute(sql`select ${lock}(${projectId}::int, ${ROLLUPS}::int) as taken`);
  return row?.taken !== false;
}

export async function lockCopies(tx: Database, projectId: number, mode: "shared" | "alone" = "alone"): Promise<void> {
  const lock = mode === "alone" ? sql`pg_advisory_xact_lock` : sql`pg_advisory_xact_lock_shared`;
  await tx.execute(sql`select ${lock}(${projectId}::int, ${COPIES}::int)`);
}

export async function lockGuesser(tx: Database, guesser: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(0, hashtext(${guesser}) & ${STRIPES - 1}::int)`);
}

export async function lockMigrations(tx: Database): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(0, ${MIGRATIONS}::int)`);
}

const DEADLOCK = "40P01";
const MAX_TRIES = 5;
const PATIENCE_MS = 20_000;
const LONGEST_WAIT_MS = 80;

type Work<Result> = (tx: Database) => Promise<Result>;

/** Commits `work`, starting again if Postgres picks it to break a deadlock. */
export async function write<Result>(db: Database, work: Work<Result>): Promise<Result> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await db.transaction(work);
    } catch (error) {
      if (errorCodeOf(error) !== DEADLOCK || tries === MAX_TRIES) throw error;
    }
  }
}

/**
 * Commits `work` under the project's lock. Ingest shares it. A change of price or a deletion takes it alone, so that
 * no attempt is stored at a rate that was just replaced, or assembled from records that are being removed.
 */
export async function writeProject<Result>(
  db: Database,
  projectId: number,
  mode: "shared" | "alone",
  work: Work<Result>,
): Promise<Result> {
  async function whileLocked(tx: Database): Promise<{ result: Result } | null> {
    // The two are sent together, and run in order. The second sees what was committed during the wait for the lock.
    const [isLocked, state] = await Promise.all([
      mode === "alone" ? lockProject(tx, projectId).then(() => true) : tryShareProject(tx, projectId),
      stateOf(tx, projectId),
    ]);
    if (!isLocked) return null;
    if (!state?.live) throw new LegworkError("unavailable", "The project was deleted during this request.");
    refuseNewer(state.version);
    return { result: await work(tx) };
  }

  // Writers wait here and not in Postgres, where they would hold every connection and stall the other projects too.
  const giveUpAt = performance.now() + PATIENCE_MS;
  for (let waitMs = 5; performance.now() < giveUpAt; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    const done = await write(db, whileLocked);
    if (done) return done.result;
    await sleep(waitMs);
  }
  throw new LegworkError("unavailable", "The project is being repriced, rebuilt or restored. Send the request again.");
}

async function stateOf(tx: Database, projectId: number) {
  const [state] = await tx.execute<{ version: number; live: boolean }>(sql`
    select ${STORED_VERSION} as version, exists (select from projects where id = ${inline(projectId)} and name is not null) as live`);
  return state;
}
