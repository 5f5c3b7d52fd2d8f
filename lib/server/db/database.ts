import { type SQL, sql } from "drizzle-orm";
import { drizzle, type PostgresJsDatabase } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";

/** The database, or a transaction on it. The embedded one has one connection: inside a transaction use only that. */
export type Database = Omit<PostgresJsDatabase, "$client">;

const databases = new WeakMap<Sql, Database>();

export function databaseOn(client: Sql): Database {
  const db = databases.get(client) ?? drizzle(client);
  databases.set(client, db);
  return db;
}

/** Runs several reads on one snapshot, so that they agree with each other. */
export function readTogether<Result>(db: Database, work: (tx: Database) => Promise<Result>): Promise<Result> {
  return db.transaction(work, { isolationLevel: "repeatable read", accessMode: "read only" });
}

const PAGE_ROWS = 1000;

/** A query's rows, a page at a time, through a cursor. Only one may be open in a transaction. */
export async function* cursorPages<Row extends Record<string, unknown>>(
  tx: Database,
  query: SQL,
): AsyncGenerator<Row[]> {
  await tx.execute(sql`declare pages no scroll cursor for ${query}`);
  for (let more = true; more; ) {
    const page = await tx.execute<Row>(sql.raw(`fetch ${PAGE_ROWS} from pages`));
    more = page.length === PAGE_ROWS;
    yield page as Row[];
  }
  await tx.execute(sql`close pages`);
}

/**
 * For reads that look up some thousands of rows by key. Postgres's defaults price a look-up as a seek on a spinning
 * disk, so it would scan whole tables instead, and spend longer compiling the query than running it.
 */
export function readByLookUps<Result>(db: Database, work: (tx: Database) => Promise<Result>): Promise<Result> {
  return readTogether(db, async (tx) => {
    await preferLookUps(tx);
    return work(tx);
  });
}

/** It also gives a sort or a grouping room for a hundred thousand rows, which would otherwise go to disk. */
export async function preferLookUps(tx: Database): Promise<void> {
  await tx.execute(
    sql`select set_config('jit', 'off', true), set_config('random_page_cost', '1.1', true), set_config('work_mem', '32MB', true)`,
  );
}
