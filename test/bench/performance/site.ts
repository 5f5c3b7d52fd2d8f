import { execFileSync } from "node:child_process";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import postgres from "postgres";
import { NODE_BUNDLE } from "@/scripts/node-bundle";
import { startPostgres } from "../../support/postgres";
import { startProduct } from "../../support/product";
import { remove, scratchDir } from "../../support/scratch";

/** All else is as `initdb` leaves it, so commits are synced. */
export const POSTGRES_SETTINGS = ["shared_buffers=1GB", "max_wal_size=4GB"];

const SAMPLE_EVERY_MS = 50;

// It is bundled as the command is, and beside it, where it finds the web app and the child processes.
const BIN = "dist/bench-server.js";
await build({ ...NODE_BUNDLE, entryPoints: [join(import.meta.dirname, "server.ts")], outfile: BIN });
process.once("exit", () => remove(BIN));

/** The built product, on the database at `url`, or else on an empty one of its own: `postgres` or `embedded`. */
export async function startSite(database, url) {
  const own = !url && database === "postgres" ? await startPostgres({ settings: POSTGRES_SETTINGS }) : null;
  const server = url ? { url, stop() {} } : own;
  const folder = scratchDir();
  const socketPath = join(folder, "probe");
  const env = { BENCH_PROBE: socketPath };
  const product = await startProduct({ bin: BIN, env: server ? { ...env, DATABASE_URL: server.url } : env }).catch(
    async (error) => {
      await server?.stop();
      remove(folder);
      throw error;
    },
  );
  const client = server && postgres(server.url, { max: 1, onnotice: () => undefined });

  async function ask(path, question = {}) {
    const response = await new Promise((resolve, reject) => {
      request({ socketPath, path, method: "POST" }, resolve).on("error", reject).end(JSON.stringify(question));
    });
    const { answer, error } = await json(response);
    if (error) throw new Error(error);
    return answer;
  }
  const query = (text, values = []) => (client ? client.unsafe(text, values) : ask("/query", { text, values }));

  return {
    url: product.url,
    /** A `postgres` client with one connection. Null on the embedded database, where `query` is the only way in. */
    client,
    databaseUrl: server?.url,
    /** The rows of one statement, whose parameters are `$1`, `$2` and so on. */
    query,
    /** The server's resident bytes: `now`, and the `peak` since it started. */
    memory: () => ask("/memory"),
    /** Checks every alert now. */
    checkAlerts: () => ask("/check-alerts"),
    /** The resident bytes of the server's child processes, such as the embedded database. */
    childMemory: () => residentBelow(product.child.pid),

    /** Runs `work`, and gives its result with the server's resident bytes `before` it and at their `peak` during it. */
    async watchMemory(work) {
      const before = (await ask("/memory")).now;
      const done = work().then((result) => ({ result }));
      let [peak, outcome] = [before, undefined];
      while (!outcome) {
        outcome = await Promise.race([done, sleep(SAMPLE_EVERY_MS)]);
        peak = Math.max(peak, (await ask("/memory")).now);
      }
      return { ...outcome, before, peak };
    },

    async rollupsCurrent() {
      while ((await query("select 1 from rollup_changes limit 1")).length > 0) await sleep(10);
    },

    /** Does now what the database would get round to, so that it does not fall within a measurement. */
    async settle() {
      const due = "select 1 from stale_quarters where start < extract(epoch from now()) / 900 - 1 limit 1";
      while ((await query(due)).length > 0) await sleep(100);
      await query("vacuum (analyze)");
      await query("checkpoint");
    },

    async stop() {
      await client?.end({ timeout: 1 });
      await product.stop();
      await server?.stop();
      remove(folder);
    },
  };
}

function residentBelow(pid) {
  const processes = execFileSync("ps", ["-A", "-o", "ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const children = processes.map((line) => line.trim().split(/\s+/).map(Number)).filter(([parent]) => parent === pid);
  return 1024 * children.reduce((sum, [, kibibytes]) => sum + kibibytes, 0);
}
