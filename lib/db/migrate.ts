import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { LegworkError } from "@/lib/errors";
import type { Database } from "./database";
import { lockMigrations } from "./locks";

/** Brings the schema up to date. Unlike Drizzle's own runner this holds a lock, so processes may start together. */
export async function migrate(db: Database, migrationsFolder: string): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder });
  await db.transaction(async (tx) => {
    await lockMigrations(tx);
    await tx.execute(
      sql`create table if not exists legwork_migrations (number integer primary key, hash text not null)`,
    );
    const applied = await tx.execute(sql`select number from legwork_migrations`);
    if (applied.length > migrations.length) {
      throw new LegworkError("unavailable", "A newer Legwork wrote this database; upgrade Legwork to open it.");
    }
    for (const [number, migration] of [...migrations.entries()].slice(applied.length)) {
      for (const statement of migration.sql) await tx.execute(sql.raw(statement));
      await tx.execute(sql`insert into legwork_migrations values (${number}, ${migration.hash})`);
    }
  });
}
