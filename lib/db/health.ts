import { setTimeout as sleep } from "node:timers/promises";
import { LegworkError } from "@/lib/errors";
import type { Database } from "./database";
import { storedVersion } from "./version";

/** The schema's version, or an error if the database does not give it in time. One that is cut off never refuses. */
export async function versionWithin(db: Database, timeoutMs: number): Promise<number> {
  const answered = new AbortController();
  const silence = sleep(timeoutMs, null, { signal: answered.signal }).then(() => {
    throw new LegworkError("unavailable", `The database did not answer within ${timeoutMs / 1000} s.`);
  });
  return Promise.race([storedVersion(db), silence]).finally(() => answered.abort());
}
