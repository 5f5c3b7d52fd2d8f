import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { freePort, remove, scratchDir } from "./scratch";

const DEBIAN = "/usr/lib/postgresql";

function binDir() {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const candidates = [process.env.POSTGRES_BIN, ...process.env.PATH.split(delimiter), ...debian.reverse()];
  const found = candidates.find((dir) => dir && existsSync(join(dir, "initdb")));
  if (!found)
    throw new Error("The tests need PostgreSQL 15 or later: install it, or set POSTGRES_BIN to its bin folder.");
  return found;
}

/** PostgreSQL refuses to run as root. */
function owner() {
  if (process.getuid() !== 0) return {};
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

/** A PostgreSQL server of the caller's own, on loopback. */
export async function startPostgres() {
  const [dir, port, user] = [scratchDir(), await freePort(), owner()];
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const run = (program, ...args) => promisify(execFile)(join(binDir(), program), args, { ...user, cwd: dir });
  const options = `-p ${port} -h 127.0.0.1 -k ${dir}`;
  const start = () => run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options);
  const halt = () => run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "immediate");

  await run("initdb", "-D", "data", "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start,
    halt,
    async stop() {
      if (existsSync(join(dir, "data", "postmaster.pid"))) await halt();
      remove(dir);
    },
  };
}
