import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { isLegworkError, LegworkError } from "@/lib/errors";

/** Writes a reply's body to a file, or for `-` to standard output. The file gets its name only once it is whole. */
export async function save(response: Response, path: string): Promise<void> {
  const body = response.body as unknown as AsyncIterable<Uint8Array>;
  const unfinished = `${path}.${process.pid}.partial`;
  try {
    if (path === "-") return await pipeline(body, process.stdout, { end: false });
    await pipeline(body, createWriteStream(unfinished, { mode: 0o600, flush: true }));
    await rename(unfinished, path);
  } catch (error) {
    await rm(unfinished, { force: true });
    if (isLegworkError(error)) throw error;
    throw new LegworkError("unavailable", `Cannot write ${path} (${(error as NodeJS.ErrnoException).code}).`);
  }
}
