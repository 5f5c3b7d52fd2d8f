#!/usr/bin/env node
import { join } from "node:path";
import { runCommandLine } from "./program";

// This file is bundled into dist/, beside the web app, the migrations and the child processes' scripts.
const dist = import.meta.dirname;
process.env.LEGWORK_DIST = dist;

await runCommandLine(
  { appDir: join(dist, "app"), migrationsFolder: join(dist, "drizzle"), dev: false },
  process.argv.slice(2),
);
