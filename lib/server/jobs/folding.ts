import { sql } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { isDatabaseAway } from "@/lib/server/db/errors";
import { log } from "@/lib/server/process/log";
import { startRepeating } from "@/lib/server/process/turns";
import { FOLD_BYTES, fold } from "@/lib/server/rollups/fold";
import { IS_OUR_FORMAT } from "@/lib/server/rollups/format";
import type { Databases } from "@/lib/server/storage/databases";
import { isDue, summarise } from "@/lib/server/summaries/refresh";

const IDLE_REST_MS = 500;
const BUSY_REST_MS = 300;
/** A fold rewrites whole buckets however little it adds, so a trickle is left to gather for a while. */
const TRICKLE = { bytes: 30_000, everyMs: 10_000 };
/** How long a quarter hour must be left alone to be summarised. During a bulk load, ingest has the database first. */
const QUIET_MS = { idle: 2000, busy: 600_000 };
const BUSY_BYTES = 100_000;

/** Keeps the rollups current. Nothing waits for it: a read adds the changes that are left. Returns a way to stop. */
export function startFolding(databases: Databases): () => Promise<void> {
  let trickledAt = Number.NEGATIVE_INFINITY;
  let busyAt = Number.NEGATIVE_INFINITY;

  /** Returns how long to rest. */
  async function turn(stopping: AbortSignal): Promise<number> {
    const [db, startedAt] = [databases.primary, performance.now()];
    const waiting = await db.execute<{ project_id: number; bytes: number }>(sql`
      select project_id, sum(octet_length(facts))::float8 as bytes from rollup_changes
      where project_id in (select id from projects where name is not null) group by project_id`);
    const takesTrickles = startedAt - trickledAt >= TRICKLE.everyMs;
    const due = waiting.filter(({ bytes }) => takesTrickles || bytes >= TRICKLE.bytes);
    if (due.some(({ bytes }) => bytes < TRICKLE.bytes)) trickledAt = startedAt;

    let taken = 0;
    for (const { project_id } of due) if (!stopping.aborted) taken += await fold(db, project_id).catch(logged);
    if (due.some(({ bytes }) => bytes >= BUSY_BYTES)) busyAt = performance.now();
    const quietMs = performance.now() - busyAt < QUIET_MS.idle ? QUIET_MS.busy : QUIET_MS.idle;
    const stale = await db.execute<{ id: number }>(sql`
      select id from projects where name is not null and ${IS_OUR_FORMAT}
        and exists (select from stale_quarters where project_id = id and ${isDue(quietMs)})`);
    for (const { id } of stale) if (!stopping.aborted) taken += await summarise(db, id, quietMs).catch(logged);
    if (taken === 0) return IDLE_REST_MS;
    // Resting lets the next fold take more at once, which costs less. A backlog gets no rest.
    return due.some(({ bytes }) => bytes >= FOLD_BYTES) ? 0 : BUSY_REST_MS;
  }

  return startRepeating((stopping) => turn(stopping).catch((error) => logged(error) + IDLE_REST_MS));
}

function logged(error: unknown): 0 {
  log[isDatabaseAway(error) || error instanceof LegworkError ? "debug" : "error"](
    { error },
    "folding the rollups failed",
  );
  return 0;
}
