// Installs the programs that the tests need and this machine lacks, or says which they are.
// Plain JavaScript with no imports from packages, since it runs before any is installed.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
const folders = [
  process.env.POSTGRES_BIN,
  ...(process.env.PATH ?? "").split(delimiter),
  ...versions.map((version) => join(DEBIAN_POSTGRES, version, "bin")),
  "/usr/sbin",
];
const has = (...programs) =>
  programs.some((name) => folders.some((folder) => folder && existsSync(join(folder, name))));

const BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const PACKAGES = {
  "chromium-headless-shell": Boolean(process.env.CHROMIUM_PATH) || has(...BROWSERS),
  postgresql: has("initdb"),
  pgbouncer: has("pgbouncer"),
  prometheus: has("promtool"),
  python3: has("python3"),
  openssl: has("openssl"),
  curl: has("curl"),
  procps: has("pgrep"),
};

const missing = Object.keys(PACKAGES).filter((name) => !PACKAGES[name]);
if (missing.length > 0) {
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo", "--non-interactive"];
  const aptGet = (...args) => {
    const [program, ...rest] = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    return spawnSync(program, rest, { stdio: "inherit" }).status === 0;
  };
  console.error(`The tests need ${missing.join(", ")}. Installing with apt-get…`);
  if (!(has("apt-get") && aptGet("update") && aptGet("install", "--yes", "--no-install-recommends", ...missing))) {
    console.error(`They could not be installed. On Debian, run: sudo apt-get install ${missing.join(" ")}`);
    process.exit(1);
  }
}
