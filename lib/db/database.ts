import { drizzle, type PostgresJsDatabase } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import { LegworkError } from "@/lib/errors";
import { processWide } from "@/lib/process-wide";

/** The database, or a transaction on it. The embedded one has one connection: inside a transaction use only that. */
export type Database = Omit<PostgresJsDatabase, "$client">;

const served = processWide<{ client?: Sql }>("primary", () => ({}));
const databases = new WeakMap<Sql, Database>();

export function databaseOn(client: Sql): Database {
  const db = databases.get(client) ?? drizzle(client);
  databases.set(client, db);
  return db;
}

/** Makes this the connection that route handlers use. */
export function serveFrom(client: Sql): void {
  served.client = client;
}

export function servedDatabase(): Database {
  if (!served.client) throw new LegworkError("unavailable", "Legwork is still starting. Try again in a moment.");
  return databaseOn(served.client);
}

/** Runs several reads on one snapshot, so that they agree with each other. */
export function readTogether<Result>(db: Database, work: (tx: Database) => Promise<Result>): Promise<Result> {
  return db.transaction(work, { isolationLevel: "repeatable read", accessMode: "read only" });
}
