import { lte, sql } from "drizzle-orm";
import { forgetOldLogins } from "@/lib/server/access/login";
import { forgetOldGuesses } from "@/lib/server/access/password";
import { checkAlerts } from "@/lib/server/alerts/check";
import type { Context } from "@/lib/server/context";
import type { Database } from "@/lib/server/db/database";
import { isDatabaseAway } from "@/lib/server/db/errors";
import { jobs } from "@/lib/server/db/schema";
import { refuseNewer, storedVersion } from "@/lib/server/db/version";
import { log } from "@/lib/server/process/log";
import { startRepeating } from "@/lib/server/process/turns";
import { purgeDeletedProjects } from "./delete-project";
import { applyRetention } from "./retention";

interface Job {
  name: string;
  everyS: number;
  /** Works in small steps that each commit, and stops between them at the signal. Its next turn does the rest. */
  run(db: Database, signal: AbortSignal): Promise<unknown>;
}

const JOBS: readonly Job[] = [
  { name: "retention", everyS: 60, run: applyRetention },
  { name: "purge", everyS: 60, run: purgeDeletedProjects },
  { name: "logins", everyS: 600, run: (db) => Promise.all([forgetOldLogins(db), forgetOldGuesses(db)]) },
];

const LOOK_EVERY_MS = 5000;
/** The share of its period for which a job may run, so that it has ended before another process begins it. */
const TIME_SHARE = 0.75;

/** Does the background work that falls to this process. Returns a way to stop, which waits for the step under way. */
export function startJobs(context: Context): () => Promise<void> {
  const alerts: Job = { name: "alerts", everyS: 5, run: (_, signal) => checkAlerts(context, signal) };
  const stops = [...JOBS, alerts].map((job) =>
    startRepeating(async (stopping) => {
      await runIfDue(context.databases.primary, job, stopping).catch((error) => {
        log[isDatabaseAway(error) ? "debug" : "error"]({ job: job.name, error }, "background work failed");
      });
      return LOOK_EVERY_MS;
    }),
  );
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
  };
}

/** Of all the processes that find a job due, the one that moves its time on runs it. */
export async function runIfDue(db: Database, { name, everyS, run }: Job, stopping: AbortSignal): Promise<void> {
  const dueAt = sql`now() + make_interval(secs => ${everyS})`;
  const claimed = await db
    .insert(jobs)
    .values({ name, dueAt })
    .onConflictDoUpdate({ target: jobs.name, set: { dueAt }, setWhere: lte(jobs.dueAt, sql`now()`) })
    .returning();
  if (claimed.length === 0) return;
  refuseNewer(await storedVersion(db));

  const turn = new AbortController();
  const end = () => turn.abort();
  const timer = setTimeout(end, everyS * 1000 * TIME_SHARE);
  stopping.addEventListener("abort", end);
  try {
    if (!stopping.aborted) await run(db, turn.signal);
  } finally {
    clearTimeout(timer);
    stopping.removeEventListener("abort", end);
  }
}
