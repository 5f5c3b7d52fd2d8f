import { sql } from "drizzle-orm";
import { LegworkError } from "@/lib/errors";
import type { Database } from "./database";
import { errorCodeOf } from "./errors";
import { type LockMode, lockProject } from "./locks";
import { refuseNewer, STORED_VERSION } from "./version";

const DEADLOCK = "40P01";
const MAX_TRIES = 5;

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
export function writeProject<Result>(
  db: Database,
  projectId: number,
  mode: LockMode,
  work: Work<Result>,
): Promise<Result> {
  return write(db, async (tx) => {
    await lockProject(tx, projectId, mode);
    // A statement of its own, which sees what was committed during the wait for the lock.
    const [state] = await tx.execute<{ version: number; live: boolean }>(sql`
      select ${STORED_VERSION} as version, exists (select from projects where id = ${projectId} and name is not null) as live`);
    if (!state?.live) throw new LegworkError("unavailable", "The project was deleted during this request.");
    refuseNewer(state.version);
    return work(tx);
  });
}
