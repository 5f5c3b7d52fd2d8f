import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { apiClient } from "../support/api";
import { emptyDataDir, remove, scratchDir } from "../support/scratch";

const folder = scratchDir();
const installed = join(folder, "node_modules", "legwork");
// `npm test` names this project's own folder in npm_config_local_prefix, among others.
const inherited = Object.entries(process.env).filter(([name]) => !/^(LEGWORK_|DATABASE_|npm_config_local)/.test(name));
const env = Object.fromEntries(inherited);

async function exec(command, args, options = {}) {
  const running = promisify(execFile)(command, args, { cwd: folder, env, ...options });
  const { stdout } = await running.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)));
  return stdout;
}

let dataDir;
let server;
let url;
let api;

beforeAll(async () => {
  const tarball = await exec("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder], {
    cwd: ".",
  });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  await exec("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball.trim()}`]);

  dataDir = await emptyDataDir();
  const args = ["serve", "--port", "0", "--data", dataDir];
  server = spawn(join(folder, "node_modules", ".bin", "legwork"), args, { cwd: folder, env });
  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (output += text));
  await vi.waitUntil(() => /ready at http.*\n/.test(output) || server.exitCode !== null, 100_000);
  url = output.match(/ready at (http:\/\/[^/\s]+)/)?.[1];
  if (!url) throw new Error(`Legwork did not start:\n${output}`);
  api = apiClient({ url, project: "default" });
}, 240_000);

afterAll(async () => {
  if (server?.kill()) await once(server, "close");
  for (const path of [folder, dataDir]) if (path) remove(path);
});

it("installed from its tarball, the command serves, and takes in a sample", async () => {
  const sample = resolve("test/fixtures/vakyartha-receipts.json");
  await exec(join(folder, "node_modules", ".bin", "legwork"), ["import", sample, "--url", url, "--session", "sample"]);

  const receipts = JSON.parse(readFileSync(sample, "utf8"));
  const attempts = receipts.flatMap((receipt) => receipt.attempts).length;
  expect(await api.summary("session=sample")).toMatchObject({ dispatches: receipts.length, attempts });
  // The simulator is a program of its own in the package.
  expect((await api.post("simulate", { filter: { session: "sample" }, policy: {} })).dispatches).toBeGreaterThan(0);
});

it("a page comes with its scripts, styles and fonts", async () => {
  const page = await (await fetch(`${url}/dispatches`)).text();
  const assets = new Set(page.match(/(?<=(?:src|href)=")\/[^"]+\.(?:js|css|svg)\b/g));
  for (const asset of assets) {
    const response = await fetch(new URL(asset, url));
    expect([asset, response.status]).toEqual([asset, 200]);
    const fonts = asset.endsWith(".css") ? (await response.text()).match(/(?<=url\()[^)]+\.woff2/g) : null;
    for (const font of fonts ?? []) assets.add(new URL(font, response.url).pathname);
  }
  const kinds = new Set([...assets].map((asset) => asset.split(".").at(-1)));
  expect([...kinds]).toEqual(expect.arrayContaining(["js", "css", "woff2"]));
});

it("a TypeScript program imports both exports, under either module resolution, and runs", async () => {
  cpSync("test/package/consumer", folder, { recursive: true });
  const tsc = [resolve("node_modules/typescript/bin/tsc"), "program.ts", "--strict", "--resolveJsonModule"];
  await exec(process.execPath, [...tsc, "--module", "esnext", "--moduleResolution", "bundler", "--noEmit"]);
  await exec(process.execPath, [...tsc, "--module", "nodenext", "--target", "es2022", "--outDir", "out"]);

  const printed = await exec(process.execPath, ["out/program.js"], { env: { ...env, LEGWORK_URL: url } });
  expect(JSON.parse(printed)).toEqual({
    ...{ initialMs: 500, answer: "answered by b" },
    ...{ refused: true, stopped: "StoppedError", sent: 2 },
  });
  expect(await api.summary("session=from-the-package")).toMatchObject({ dispatches: 1, attempts: 3, rescued: 1 });
});

it("the licences of what is bundled come with it", () => {
  const notices = readFileSync(join(installed, "dist", "THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["next", "react-dom", "zod", "eventsource-parser", "@fontsource-variable/inter"]) {
    expect(notices).toMatch(new RegExp(`^${name} \\d`, "m"));
  }
  expect(notices).toContain("SIL OPEN FONT LICENSE");
});
