import { hash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";

const CHUNK_BYTES = 256 * 1024;
const EDGE_BYTES = 4096;

/** Reads an open file from its start, a stretch at a time, and notices if what it has read is no longer there. */
export class Tail {
  offset = 0;
  /** The file was truncated or written over. Nothing more is read from it. */
  rewritten = false;
  private first: Buffer = Buffer.alloc(0);
  private last: Buffer = Buffer.alloc(0);

  constructor(readonly handle: FileHandle) {}

  get fingerprint(): string {
    return fingerprintOf(this.first, this.last);
  }

  /** The bytes that have been added since the last time. */
  async *added(): AsyncGenerator<Uint8Array> {
    while (!this.rewritten) {
      const bytes = await bytesAt(this.handle, this.offset, CHUNK_BYTES);
      // After the read, so that it vouches for these bytes too.
      this.rewritten = (await fingerprintAt(this.handle, this.offset)) !== this.fingerprint;
      if (this.rewritten || bytes.length === 0) return;
      this.offset += bytes.length;
      this.first = Buffer.concat([this.first, bytes.subarray(0, EDGE_BYTES - this.first.length)]);
      this.last = Buffer.concat([this.last, bytes.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
      yield bytes;
    }
  }
}

/** What a `Tail` that had read this far would have as its fingerprint. */
export async function fingerprintAt(handle: FileHandle, offset: number): Promise<string> {
  const length = Math.min(offset, EDGE_BYTES);
  return fingerprintOf(await bytesAt(handle, 0, length), await bytesAt(handle, offset - length, length));
}

export async function bytesAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

function fingerprintOf(first: Buffer, last: Buffer): string {
  return hash("sha256", Buffer.concat([first, last]));
}
