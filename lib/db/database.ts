import { drizzle, type PostgresJsDatabase } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import { LegworkError } from "@/lib/errors";
import { errorCodeOf } from "./errors";

/** The database, or a transaction on it. The embedded one has one connection: inside a transaction use only that. */
export type Database = Omit<PostgresJsDatabase, "$client">;

// The command opens the connection and the web app uses it. They are bundled apart, so they meet on `globalThis`.
const shared = globalThis as { legworkClient?: Sql };
const databases = new WeakMap<Sql, Database>();

export function databaseOn(client: Sql): Database {
  const db = databases.get(client) ?? drizzle(client);
  databases.set(client, db);
  return db;
}

/** Makes this the connection that route handlers use. */
export function serveFrom(client: Sql): void {
  shared.legworkClient = client;
}

export function servedDatabase(): Database {
  if (!shared.legworkClient) throw new LegworkError("unavailable", "Legwork is still starting. Try again in a moment.");
  return databaseOn(shared.legworkClient);
}

const DEADLOCK = "40P01";
const MAX_TRIES = 5;

/** Commits `work`, starting again if Postgres picks it to break a deadlock. */
export async function write<Result>(db: Database, work: (tx: Database) => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await db.transaction(work);
    } catch (error) {
      if (errorCodeOf(error) !== DEADLOCK || tries === MAX_TRIES) throw error;
    }
  }
}

/** Runs several reads on one snapshot, so that they agree with each other. */
export function readTogether<Result>(db: Database, work: (tx: Database) => Promise<Result>): Promise<Result> {
  return db.transaction(work, { isolationLevel: "repeatable read", accessMode: "read only" });
}
