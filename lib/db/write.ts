import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { LegworkError } from "@/lib/errors";
import type { Database } from "./database";
import { errorCodeOf } from "./errors";
import { lockProject, tryShareProject } from "./locks";
import { refuseNewer, STORED_VERSION } from "./version";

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
  async function checked(tx: Database): Promise<Result> {
    // A statement of its own, which sees what was committed during the wait for the lock.
    const [state] = await tx.execute<{ version: number; live: boolean }>(sql`
      select ${STORED_VERSION} as version, exists (select from projects where id = ${projectId} and name is not null) as live`);
    if (!state?.live) throw new LegworkError("unavailable", "The project was deleted during this request.");
    refuseNewer(state.version);
    return work(tx);
  }

  if (mode === "alone") return write(db, (tx) => lockProject(tx, projectId).then(() => checked(tx)));
  // Writers wait here and not in Postgres, where they would hold every connection and stall the other projects too.
  const giveUpAt = performance.now() + PATIENCE_MS;
  for (let waitMs = 5; performance.now() < giveUpAt; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    const done = await write(db, async (tx) =>
      (await tryShareProject(tx, projectId)) ? { result: await checked(tx) } : null,
    );
    if (done) return done.result;
    await sleep(waitMs);
  }
  throw new LegworkError("unavailable", "The project is being repriced, rebuilt or restored. Send the request again.");
}
