import { desc, eq } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { ingestErrors } from "@/lib/db/schema";
import type { IngestErrorRow } from "@/lib/wire/ingest";
import { formatInstant } from "@/lib/wire/instant";

export async function recentIngestErrors(db: Database, projectId: number): Promise<IngestErrorRow[]> {
  const rows = await db
    .select()
    .from(ingestErrors)
    .where(eq(ingestErrors.projectId, projectId))
    .orderBy(desc(ingestErrors.id));
  return rows.map(({ at, level, line, lines, path, message, sessionId, runtime }) => ({
    at: formatInstant(at),
    level,
    line,
    lines,
    path,
    message,
    session_id: sessionId,
    runtime,
  }));
}
