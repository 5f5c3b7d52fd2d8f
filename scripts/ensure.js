// `node scripts/ensure.js install|build` does that step, and the one before it, unless it is up to date.
// Plain JavaScript with no imports from packages, since it runs before any is installed.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const INSTALL_INPUTS = ["package-lock.json"];
const BUILD_INPUTS = [
  ...["app", "components", "lib", "drizzle", "public", "scripts/build.ts"],
  ...["package.json", "package-lock.json", "next.config.ts", "postcss.config.js", "tsconfig.json"],
];

function filesIn(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}

function fingerprint(inputs) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

function ensure({ what, inputs, stamp, command, always = false }) {
  const wanted = fingerprint(inputs);
  if (!always && existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.log(`${what}…`);
  const { status } = spawnSync(command, { stdio: "inherit", shell: true });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, wanted);
}

process.chdir(join(import.meta.dirname, ".."));

ensure({
  what: "Installing dependencies",
  inputs: INSTALL_INPUTS,
  stamp: "node_modules/.legwork-inputs",
  command: `npm ${existsSync("node_modules") ? "install --no-save" : "ci"} --include=dev --no-audit --no-fund`,
});
if (process.argv[2] === "build") {
  ensure({
    what: "Building Legwork",
    inputs: BUILD_INPUTS,
    stamp: "dist/.legwork-inputs",
    command: "node --import tsx scripts/build.ts",
    always: process.argv.includes("--always"),
  });
}
