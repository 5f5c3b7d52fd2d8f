import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { z } from "zod";
import { LegworkError } from "@/lib/errors";
import { validate } from "@/lib/sources/validate";

/** Before and after gzip. */
export const MAX_BODY_BYTES = 64 * 1024 * 1024;

/** The body as text, whatever the headers say: gzip or not, UTF-8, or UTF-16 with a byte-order mark. */
export async function readText(request: Request): Promise<string> {
  return legacyHookDecode(await readBytes(request), "utf-8");
}

export async function readBytes(request: Request): Promise<Buffer> {
  const sent = await receive(request);
  const isGzip = sent[0] === 0x1f && sent[1] === 0x8b;
  return isGzip ? unzipped(sent) : sent;
}

export async function readJson<Schema extends z.ZodType>(request: Request, schema: Schema): Promise<z.output<Schema>> {
  const text = await readText(request);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new LegworkError("invalid", `The body is not valid JSON (${(error as Error).message}).`);
  }
  return validate(schema, value);
}

async function receive(request: Request): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  while (reader) {
    const { done, value } = await reader.read().catch(() => {
      throw new LegworkError("invalid", "The connection closed before the whole body arrived; send it again.");
    });
    if (done) break;
    size += value.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(value);
  }
  return Buffer.concat(chunks);
}

async function unzipped(bytes: Buffer): Promise<Buffer> {
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: MAX_BODY_BYTES });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge();
    throw new LegworkError("invalid", `The body's gzip is damaged (${(error as Error).message}); send it again.`);
  }
}

function tooLarge(): LegworkError {
  const limit = `${MAX_BODY_BYTES / 2 ** 20} MiB`;
  return new LegworkError("too_large", `The body is over ${limit}, before or after gzip; send it in smaller parts.`);
}
