import { backup } from "@/lib/backup/backup";
import { existingProjectId } from "@/lib/db/projects";
import { getBackup } from "@/lib/http/operations/upkeep";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { streamOf } from "@/lib/http/stream";

export const GET = route(getBackup, async ({ db, namedProject, query }) => {
  readOptions(query, getBackup);
  const only = namedProject === null ? null : await existingProjectId(db, namedProject);
  return new Response(await streamOf(backup(db, only)), {
    headers: { "content-type": "application/gzip", "content-disposition": 'attachment; filename="legwork.backup.gz"' },
  });
});
