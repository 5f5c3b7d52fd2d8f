import type { Sql } from "postgres";
import { log } from "@/lib/log";
import { isDatabaseAway } from "../errors";

const CHECK_EVERY_MS = 10_000;

/** PGlite has no autovacuum. This does its work, by much the same rule. Returns a way to stop. */
export function scheduleVacuum(client: Sql, everyMs = CHECK_EVERY_MS): () => void {
  let running = false;
  const timer = setInterval(async () => {
    if (running) return;
    running = true;
    await vacuumChangedTables(client).catch((error) => {
      if (!isDatabaseAway(error)) log.error({ error }, "vacuuming the embedded database failed");
    });
    running = false;
  }, everyMs).unref();
  return () => clearInterval(timer);
}

/** Nothing else can run during a vacuum, so a large table waits until a fifth of it has changed. */
async function vacuumChangedTables(client: Sql): Promise<void> {
  await client`select pg_stat_force_next_flush()`;
  const changed = await client<{ name: string }[]>`
    select class.relname as name from pg_stat_user_tables join pg_class as class on class.oid = relid
    where n_dead_tup + n_ins_since_vacuum > 100 + 0.2 * class.reltuples`;
  for (const { name } of changed) await client`vacuum (analyze) ${client(name)}`;
}
