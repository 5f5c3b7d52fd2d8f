import type { Sql } from "postgres";
import { log } from "@/lib/log";
import { isDatabaseAway } from "../errors";

const CHECK_EVERY_MS = 20_000;
const AFTER_WAL_BYTES = 1_000_000;

/** PGlite has no autovacuum. This vacuums and analyses whenever enough has been written. Returns a way to stop. */
export function scheduleVacuum(client: Sql, everyMs = CHECK_EVERY_MS): () => void {
  let vacuumedAt = 0;
  let running = false;

  async function walPosition(): Promise<number> {
    const [row] = await client`select pg_current_wal_insert_lsn() - '0/0' as bytes`;
    return Number(row?.bytes);
  }

  const timer = setInterval(async () => {
    if (running) return;
    running = true;
    try {
      if ((await walPosition()) - vacuumedAt < AFTER_WAL_BYTES) return;
      await client`vacuum (analyze)`;
      vacuumedAt = await walPosition();
    } catch (error) {
      if (!isDatabaseAway(error)) log.error({ error }, "vacuuming the embedded database failed");
    } finally {
      running = false;
    }
  }, everyMs).unref();
  return () => clearInterval(timer);
}
