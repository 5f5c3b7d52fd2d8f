import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { z } from "zod";
import { LegworkError } from "@/lib/base/errors";
import { validate } from "@/lib/contract/schemas/validate";
import { whyTooBig } from "@/lib/formats/json/parse";
import { decodeText } from "@/lib/formats/text";
import { refuseLapsedKey } from "./caller";
import type { Call } from "./route";

const MIB = 2 ** 20;

/** For records, before and after gzip. */
export const MAX_BODY_BYTES = 64 * MIB;
/** For any other body: a price, a policy. */
const MAX_SETTING_BYTES = MIB;
/** A body that is known to be no longer is read in one go, since a web stream would cost more than all else does. */
const READ_WHOLE_BYTES = 65_536;
/** A caller who holds a body back for longer has their key checked again. */
const SLOW_BODY_MS = 1000;

type Sender = Pick<Call, "context" | "request" | "caller">;

/** The body as text, whatever the headers say: gzip or not, UTF-8, or UTF-16 with a byte-order mark. */
export async function readText(call: Sender, maxBytes = MAX_BODY_BYTES): Promise<string> {
  return decodeText(await readBytes(call, maxBytes));
}

export async function readBytes(call: Sender, maxBytes = MAX_BODY_BYTES): Promise<Buffer> {
  const { context, request } = call;
  const length = Number(request.headers.get("content-length") ?? Number.NaN);
  if (length > maxBytes) throw tooLarge(maxBytes);
  const startedAt = performance.now();
  const sent = await gather(call, length <= READ_WHOLE_BYTES ? [await wholeOf(request)] : chunksOf(request), maxBytes);
  if (performance.now() - startedAt > SLOW_BODY_MS) await refuseLapsedKey(context, request, call.caller);
  const isGzip = sent[0] === 0x1f && sent[1] === 0x8b;
  if (!isGzip) return sent;
  try {
    return await gather(call, Readable.from([sent]).pipe(createGunzip({ chunkSize: 256 * 1024 })), maxBytes);
  } catch (error) {
    if (error instanceof LegworkError) throw error;
    throw new LegworkError("invalid", `The body's gzip is damaged (${(error as Error).message}); send it again.`);
  }
}

export async function readJson<Schema extends z.ZodType>(
  call: Sender,
  schema: Schema,
  maxBytes = MAX_SETTING_BYTES,
): Promise<z.output<Schema>> {
  const text = await readText(call, maxBytes);
  const tooBig = whyTooBig(text);
  if (tooBig) throw new LegworkError("too_large", `The body is ${tooBig}.`);
  return validate(schema, parsed(text));
}

/** The body as it arrives. A reader that stops early leaves the connection open, so that its refusal can be sent. */
export async function* chunksOf(request: Request): AsyncGenerator<Uint8Array> {
  const reader = request.body?.getReader();
  while (reader) {
    const { done, value } = await reader.read().catch(cutShort);
    if (done) return;
    yield value;
  }
}

async function wholeOf(request: Request): Promise<Uint8Array> {
  return new Uint8Array(await request.arrayBuffer().catch(cutShort));
}

function cutShort(): never {
  throw new LegworkError("invalid", "The connection closed before the whole body arrived; send it again.");
}

async function gather(
  { context, request }: Sender,
  source: AsyncIterable<Uint8Array> | Uint8Array[],
  maxBytes: number,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    context.capacity.hold(request, size / MAX_BODY_BYTES);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // Some of the parser's messages quote the text, which may be a password or a conversation.
    const position = (error as Error).message.match(/ at position \d+/)?.[0] ?? "";
    throw new LegworkError("invalid", `The body is not valid JSON${position}.`);
  }
}

function tooLarge(maxBytes: number): LegworkError {
  const limit = maxBytes < MIB ? `${maxBytes} bytes` : `${maxBytes / MIB} MiB`;
  const fix = maxBytes === MAX_BODY_BYTES ? "; send it in smaller parts" : "";
  return new LegworkError("too_large", `The body is over ${limit}, before or after gzip${fix}.`);
}
