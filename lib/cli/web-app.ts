import { readFileSync } from "node:fs";
import type { RequestListener, Server } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import type createNextApp from "next";

/** Where the product's files are: built, or the source in a checkout. */
export interface Installation {
  appDir: string;
  migrationsFolder: string;
  dev: boolean;
}

/** Starts Next inside this process, so that its route handlers share the one database connection. */
export async function startWebApp({ appDir, dev }: Installation, httpServer: Server): Promise<RequestListener> {
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  if (!dev) {
    // Next's standalone output cannot load a config file. Its own server.js hands the settings over the same way.
    const { config } = JSON.parse(readFileSync(join(appDir, ".next", "required-server-files.json"), "utf8"));
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  }
  const next: typeof createNextApp = createRequire(join(appDir, "package.json"))("next");
  const app = next({ dev, dir: appDir, httpServer });
  await app.prepare();
  return app.getRequestHandler();
}
