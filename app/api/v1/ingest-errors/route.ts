import { projectIdOf } from "@/lib/db/projects";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { recentIngestErrors } from "@/lib/queries/ingest-errors";

export const GET = route({ access: "read" }, async ({ db, project, query }) => {
  readOptions(query, {});
  return Response.json({ rows: await recentIngestErrors(db, await projectIdOf(db, project)) });
});
