import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, it } from "vitest";
import packageJson from "@/package.json" with { type: "json" };
import { remove, scratchDir } from "../support/scratch";

const { build, prepare } = packageJson.scripts;
const manifest = { name: "clone", version: "1.0.0", scripts: { build, prepare }, devDependencies: { tsx: "1.0.0" } };

// A project with the real scripts, whose build only counts itself and whose one dependency is a folder in it.
const CLONE = {
  "package.json": { ...manifest, workspaces: ["tsx"] },
  "package-lock.json": {
    lockfileVersion: 3,
    packages: {
      "": { ...manifest, workspaces: ["tsx"] },
      "node_modules/tsx": { resolved: "tsx", link: true },
      tsx: { version: "1.0.0" },
    },
  },
  "tsx/package.json": { name: "tsx", version: "1.0.0" },
  "tsx/index.js": `
    const fs = require("node:fs");
    fs.mkdirSync("dist", { recursive: true });
    fs.appendFileSync("builds", "built\\n");
    process.exit();`,
};

function freshClone() {
  const folder = scratchDir();
  for (const [path, content] of Object.entries(CLONE)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  cpSync("scripts/ensure.js", join(folder, "scripts/ensure.js"));
  writeFileSync(join(folder, "scripts/package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "scripts/build.ts"), "");
  return folder;
}

describe.concurrent("a fresh clone is installed and built once", () => {
  it.for(["run build", "ci", "pack --dry-run"])("by npm %s, and not again by a pack", async (command, { expect }) => {
    const cwd = freshClone();
    const env = { PATH: process.env.PATH, HOME: cwd, npm_config_offline: "true", npm_config_update_notifier: "false" };
    const npm = (args) => promisify(execFile)("npm", [...args.split(" "), "--silent"], { cwd, env });
    try {
      await npm(command);
      expect((await npm("pack --dry-run")).stdout).toBe("clone-1.0.0.tgz\n");
      expect(readFileSync(join(cwd, "builds"), "utf8")).toBe("built\n");
    } finally {
      remove(cwd);
    }
  });
});
