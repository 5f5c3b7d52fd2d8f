import type { FileHandle } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { isLegworkError, LegworkError } from "@/lib/errors";

/** Several times the longest that a backup holds. */
const MAX_LINE_CHARACTERS = 16_000_000;

/** The lines of a backup, gzipped or not. */
export async function* readLines(file: FileHandle): AsyncGenerator<string> {
  const { buffer: start } = await file.read(Buffer.alloc(2), { position: 0 });
  const bytes = file.createReadStream({ start: 0, autoClose: false });
  const isGzip = start[0] === 0x1f && start[1] === 0x8b;
  const text = isGzip ? pipeline(bytes, createGunzip({ chunkSize: 256 * 1024 }), () => undefined) : bytes;

  let rest = "";
  try {
    for await (const chunk of text.setEncoding("utf8")) {
      const [first, ...others] = (chunk as string).split("\n");
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? "";
      if (rest.length > MAX_LINE_CHARACTERS) throw damaged("a line is too long");
      yield* lines;
    }
  } catch (error) {
    throw isLegworkError(error) ? error : damaged((error as Error).message);
  }
  if (rest !== "") yield rest;
}

export function damaged(cause: string): LegworkError {
  return new LegworkError("invalid", `The backup is damaged or cut short (${cause}). Nothing was restored.`);
}
