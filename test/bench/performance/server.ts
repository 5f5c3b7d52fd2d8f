// The server under test. It is the product's own, with a socket on which the benchmark can read its memory, and run SQL
// on the embedded database, whose one connection the server holds.

import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { checkAlerts } from "@/lib/server/alerts/check";
import { serve } from "@/lib/server/main";

const dist = import.meta.dirname;
process.env.LEGWORK_DIST = dist;
const { data = "" } = parseArgs({ strict: false, options: { data: { type: "string" } } }).values;

const ANSWERS = {
  "/memory": () => ({ now: process.memoryUsage.rss(), peak: 1024 * process.resourceUsage().maxRSS }),
  "/check-alerts": async () => {
    const { databases } = await serving;
    await databases.primary.$client`update alerts set checked_at = null`;
    await checkAlerts({ databases, publicUrl: null });
  },
  "/query": async ({ text, values }) => (await serving).databases.primary.$client.unsafe(text, values),
};

createServer(async (request, response) => {
  try {
    response.end(JSON.stringify({ answer: await ANSWERS[request.url](await json(request)) }));
  } catch (error) {
    response.end(JSON.stringify({ error: error.message }));
  }
}).listen(process.env.BENCH_PROBE);

const installation = { appDir: join(dist, "app"), migrationsFolder: join(dist, "drizzle"), dev: false };
const serving = serve(installation, { port: 0, host: "127.0.0.1", data, demo: false });
