import { restore } from "@/lib/backup/restore";
import { LegworkError } from "@/lib/errors";
import { chunksOf } from "@/lib/http/body";
import { restoreBackup } from "@/lib/http/operations/upkeep";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";

export const POST = route(restoreBackup, async ({ request, db, namedProject, query }) => {
  const { replace } = readOptions(query, restoreBackup);
  if (namedProject !== null) {
    throw new LegworkError("invalid", "project: a backup is restored whole, under the names that it holds.");
  }
  return Response.json({ rows: await restore(db, chunksOf(request), replace) });
});
