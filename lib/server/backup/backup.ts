import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { and, asc, eq, getTableColumns, getTableName, isNotNull, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { cursorPages, type Database, readTogether } from "@/lib/server/db/database";
import { BACKED_UP_TABLES, projects } from "@/lib/server/db/schema";
import { refuseNewer, SCHEMA_VERSION, storedVersion } from "@/lib/server/db/version";
import { FORMAT, rowsLine } from "./format";

/** So that a line of the largest rows is still small enough to restore. */
const LINE_CHARACTERS = 2_000_000;

/** Everything in the database at one moment, or the part of the project with this id. */
export function backup(db: Database, only: number | null): AsyncGenerator<Uint8Array> {
  return spooled((write) =>
    readTogether(db, async (tx) => {
      // Gzip members may follow one another, and read as one stream.
      for await (const line of linesOf(tx, only)) await write(await promisify(gzip)(line));
    }),
  );
}

async function* linesOf(tx: Database, only: number | null): AsyncGenerator<string> {
  refuseNewer(await storedVersion(tx));
  yield `${JSON.stringify({ format: FORMAT, schema: SCHEMA_VERSION, created_at: new Date() })}\n`;
  const wanted = and(isNotNull(projects.name), only === null ? undefined : eq(projects.id, only));
  let total = 0;
  const saved = await tx.select().from(projects).where(wanted).orderBy(asc(projects.id));
  for (const { id, name, retentionDays, tagAttributes } of saved) {
    yield `${JSON.stringify({ project: name, retention_days: retentionDays, tag_attributes: tagAttributes })}\n`;
    for (const table of BACKED_UP_TABLES) {
      for await (const rows of pagesOf(tx, table, id)) {
        total += rows.length;
        yield rowsLine(getTableName(table), `[${rows.join(",")}]`);
      }
    }
  }
  yield `${JSON.stringify({ end: true, rows: total })}\n`;
}

async function* pagesOf(tx: Database, table: PgTable, projectId: number): AsyncGenerator<string[]> {
  // Such rows are numbered anew when they are restored, and must keep their order.
  const isNumbered = Object.values(getTableColumns(table)).some((column) => column.generatedIdentity);
  const query = sql`
    select (to_jsonb(stored) - 'project_id')::text as row from ${table} as stored where project_id = ${projectId}
    ${isNumbered ? sql`order by id` : sql``}`;
  let [page, characters]: [string[], number] = [[], 0];
  for await (const fetched of cursorPages<{ row: string }>(tx, query)) {
    for (const { row } of fetched) {
      page.push(row);
      characters += row.length;
      if (characters < LINE_CHARACTERS) continue;
      yield page;
      [page, characters] = [[], 0];
    }
  }
  if (page.length > 0) yield page;
}

const READ_BYTES = 256 * 1024;

/** A file with no name, which only this process can read and which nothing can leave behind. */
async function openScratchFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `legwork-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  await rm(path);
  return file;
}

/**
 * Gives a reader all that `produce` writes, through a file, so that the producer never waits for it. A slow download
 * would otherwise hold a snapshot open, and on the embedded database its only connection.
 */
async function* spooled(produce: (write: (bytes: Uint8Array) => Promise<void>) => Promise<void>) {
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

export async function scratchCopyOf(chunks: AsyncIterable<Uint8Array>): Promise<FileHandle> {
  const file = await openScratchFile();
  try {
    for await (const chunk of chunks) await file.appendFile(chunk);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}
