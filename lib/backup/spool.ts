import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const READ_BYTES = 256 * 1024;

/** A file with no name, which only this process can read and which nothing can leave behind. */
export async function openScratchFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `legwork-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  await rm(path);
  return file;
}

/**
 * Gives a reader all that `produce` writes, through a file, so that the producer never waits for it. A slow download
 * would otherwise hold a snapshot open, and on the embedded database its only connection.
 */
export async function* spooled(produce: (write: (bytes: Uint8Array) => Promise<void>) => Promise<void>) {
  const file = await openScratchFile();
  let [written, read, finished, abandoned] = [0, 0, false, false];
  let wake = () => {};
  const producing = produce(async (bytes) => {
    if (abandoned) throw new Error("The reader has gone.");
    await file.appendFile(bytes);
    written += bytes.length;
    wake();
  });
  const ended = producing
    .catch(() => undefined)
    .then(() => {
      finished = true;
      wake();
    });

  try {
    while (read < written || !finished) {
      if (read === written) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }
      const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(READ_BYTES, written - read)), {
        position: read,
      });
      read += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
    await producing;
  } finally {
    abandoned = true;
    await ended;
    await file.close();
  }
}
