import { resolve } from "node:path";
import { databaseOn, serveFrom } from "@/lib/db/database";
import { isFirstStart } from "@/lib/db/embedded/start";
import { type DatabaseLocation, openDatabase } from "@/lib/db/open";
import { LegworkError } from "@/lib/errors";
import { isLoopback } from "@/lib/http/origin";
import { loadDemo } from "@/lib/ingest/demo";
import { DEMO_PROJECT } from "@/lib/wire/project";
import { listen } from "./listen";
import { type Installation, startWebApp } from "./web-app";

export interface ServeOptions {
  port: number;
  host: string;
  data: string;
  demo: boolean;
}

const EXAMPLE_RECEIPT = {
  provider: "openai",
  model: "gpt-5",
  attempts: [
    { settlement: "failed", status: 429, latency_ms: 120, delay_ms: 1000 },
    { settlement: "ok", reason: "retry", latency_ms: 1800, usage: { input_tokens: 1200, output_tokens: 300 } },
  ],
};

export async function serve(installation: Installation, options: ServeOptions): Promise<void> {
  refuseUnprotected(options.host);
  const listening = await listen(options.host, options.port);

  const location = databaseLocation(options);
  if ("dataDir" in location && isFirstStart(location.dataDir)) {
    console.log(`Creating a database in ${location.dataDir}. This takes about ten seconds, the first time only.`);
  }
  const database = await openDatabase(location, installation.migrationsFolder);
  serveFrom(database.client);
  onShutdown(async () => {
    await listening.close();
    await database.close();
  });

  if (options.demo) {
    console.log("Loading the demo, a week of synthetic traffic.");
    await loadDemo(databaseOn(database.client));
  }
  listening.answerWith(await startWebApp(installation, listening.server));

  const page = options.demo ? `${listening.url}/?project=${DEMO_PROJECT}` : listening.url;
  const curl = `curl ${listening.url}/api/v1/ingest -d '${JSON.stringify(EXAMPLE_RECEIPT)}'`;
  console.log(`\nLegwork is ready at ${page}\nData: ${database.description}\n\nSend it a receipt:\n  ${curl}\n`);
}

function refuseUnprotected(host: string): void {
  if (!isLoopback(host)) {
    throw new LegworkError("forbidden", `Legwork has no login, so it listens on loopback only, and not on ${host}.`);
  }
  if (process.env.LEGWORK_ADMIN_PASSWORD) {
    throw new LegworkError("forbidden", "This version has no login and would ignore LEGWORK_ADMIN_PASSWORD; unset it.");
  }
}

function databaseLocation({ data }: ServeOptions): DatabaseLocation {
  const url = process.env.DATABASE_URL;
  return url ? { url } : { dataDir: resolve(data) };
}

function onShutdown(close: () => Promise<void>): void {
  let closing = false;
  // npm passes a signal on to its script, which may already have had it from the terminal.
  const shutDown = () => {
    if (!closing) close().finally(() => process.exit());
    closing = true;
  };
  process.on("SIGINT", shutDown).on("SIGTERM", shutDown);
}
