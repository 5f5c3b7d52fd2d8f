import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The headless shell comes first: with no browser window to build for each test, it is a quarter quicker. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** CHROMIUM_PATH, else a Chromium on the PATH. Undefined leaves Playwright to use one that it installed. */
export function chromiumPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM_PATH || candidates.find((path) => existsSync(path));
}
