import type { Database } from "@/lib/db/database";
import type { Pricer } from "@/lib/prices/pricer";

/** One request's transaction, and what all its writes share. */
export interface Batch {
  tx: Database;
  projectId: number;
  receivedAt: number;
  pricer: Pricer;
}
