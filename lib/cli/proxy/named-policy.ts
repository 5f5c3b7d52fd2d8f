import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { digestOf } from "@/lib/base/digest";
import { LegworkError } from "@/lib/base/errors";
import type { Server as Address } from "@/lib/cli/server";
import { Follower, type Version, versionIn } from "@/lib/client/follow";
import { reporter } from "@/lib/client/report";
import { reasonOf, Server } from "@/lib/client/send/server";

/**
 * Follows a named policy. Its last good version is kept in a file, so that a program which starts while the server is
 * away has it too. A name or a key that the server refuses is an error, since no program is running yet.
 */
export async function follow(name: string, { url, key, project }: Address, onError?: (error: Error) => void) {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "legwork");
  const file = join(folder, `policy-${digestOf([url, key, project, name])}.json`);
  const report = reporter(onError);
  const keep = (version: Version) =>
    save(file, version).catch((error) => report(`Cannot keep a copy of the policy ${name} (${reasonOf(error)}).`));

  // Problems wait until it is known whether they are fatal.
  let early: string[] | null = [];
  const hold = (message: string) => void (early?.push(message) ?? report(message));
  const follower = new Follower(name, new Server({ url, key, project }), hold, kept(file), keep);
  await follower.ready;
  if (follower.status === 404) {
    throw new LegworkError("not_found", `--policy: ${name} is no file, no preset and no named policy of this project.`);
  }
  if (follower.status === 401 || follower.status === 403) {
    throw new LegworkError("forbidden", `The server refused to give the policy ${name}. Check --key and --project.`);
  }
  for (const message of early.splice(0)) report(message);
  early = null;
  return follower;
}

function kept(file: string): Version | undefined {
  try {
    return versionIn(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return undefined;
  }
}

/** By way of another name, since several programs may follow one policy. */
async function save(file: string, version: Version): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, JSON.stringify(version));
  renameSync(draft, file);
}
