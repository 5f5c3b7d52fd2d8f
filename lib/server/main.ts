import type { RequestListener } from "node:http";
import { resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { DEMO_PROJECT } from "@/lib/contract/names";
import { startOutbox } from "./alerts/outbox";
import type { Context } from "./context";
import { isFirstStart } from "./db/embedded/start";
import { frontDoor } from "./http/front-door";
import { listen } from "./http/listen";
import { type Installation, startPages } from "./http/pages";
import { problemFor } from "./http/problem";
import { router } from "./http/router";
import { loadDemo } from "./jobs/demo";
import { startFolding } from "./jobs/folding";
import { startJobs } from "./jobs/schedule";
import { Capacity } from "./process/capacity";
import { log } from "./process/log";
import { ROUTES } from "./routes";
import { readSettings } from "./settings";
import { Simulator } from "./simulator/simulator";
import { openDatabases } from "./storage/databases";

export interface ServeOptions {
  port: number;
  host: string;
  data: string;
  demo: boolean;
}

const API_PATH = /^\/(api|v1|metrics)([/?]|$)/;

const EXAMPLE_RECEIPT = {
  id: "example-1",
  provider: "openai",
  model: "gpt-5",
  attempts: [
    { settlement: "failed", status: 429, latency_ms: 120, delay_ms: 1000 },
    { settlement: "ok", reason: "retry", latency_ms: 1800, usage: { input_tokens: 1200, output_tokens: 300 } },
  ],
};

export async function serve(installation: Installation, options: ServeOptions): Promise<Context> {
  const { databaseUrl, readUrl, logLevel, ...settings } = readSettings(options.host);
  log.level = logLevel;
  const listening = await listen(options.host, options.port);

  const dataDir = resolve(options.data);
  if (!databaseUrl && isFirstStart(dataDir)) {
    console.log(`Creating a database in ${dataDir}. This takes about ten seconds, the first time only.`);
  }
  const location = databaseUrl ? { url: databaseUrl } : { dataDir };
  const databases = await openDatabases(location, readUrl, installation.migrationsFolder);
  const context = { ...settings, databases, capacity: new Capacity(), simulator: new Simulator(), replies: new Map() };
  const stops = [startJobs(context), startFolding(databases), startOutbox(context)];
  onShutdown(async () => {
    await Promise.all([listening.close(), ...stops.map((stop) => stop())]);
    await databases.close();
  });

  if (options.demo) {
    console.log("Loading the demo, a week of synthetic traffic.");
    await loadDemo(context);
  }
  // The front door deals with a body that was left unread, and Next needs the global Request and Response as they are.
  const adapting = { autoCleanupIncoming: false, overrideGlobalObjects: false, errorHandler: problemFor };
  const api = getRequestListener(router(context, ROUTES).fetch as Parameters<typeof getRequestListener>[0], adapting);
  const pages = await startPages(context, installation, listening.server);
  const app: RequestListener = (incoming, response) => {
    if (!API_PATH.test(incoming.url ?? "")) return pages(incoming, response);
    return api(incoming, response.setHeader("cache-control", "no-store"));
  };
  listening.answerWith(frontDoor(app, { ...context, dev: installation.dev }));
  console.log(welcome(context, listening.url, options.demo));
  return context;
}

function welcome({ password, databases }: Context, url: string, demo: boolean): string {
  const page = demo ? `${url}/?project=${DEMO_PROJECT}` : url;
  const [advice, header] = password
    ? ["Log in, make a key in Settings, and send it a receipt", ' -H "Authorization: Bearer $LEGWORK_KEY"']
    : ["Send it a receipt", ""];
  const curl = `curl ${url}/api/v1/ingest${header} -d '${JSON.stringify(EXAMPLE_RECEIPT)}'`;
  return `\nLegwork is ready at ${page}\nData: ${databases.description}\n\n${advice}:\n  ${curl}\n`;
}

function onShutdown(close: () => Promise<void>): void {
  let closing = false;
  // npm passes a signal on to its script, which may already have had it from the terminal.
  const shutDown = (signal: string) => {
    if (closing) return;
    closing = true;
    log.info({ signal }, "finishing the requests in flight, then stopping");
    close().finally(() => process.exit());
  };
  process.on("SIGINT", shutDown).on("SIGTERM", shutDown);
}
