import { projectIdOf } from "@/lib/db/projects";
import { getIngestErrors } from "@/lib/http/operations/ingest";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { recentIngestErrors } from "@/lib/queries/ingest-errors";

export const GET = route(getIngestErrors, async ({ db, project, query }) => {
  readOptions(query, getIngestErrors);
  return Response.json({ rows: await recentIngestErrors(db, await projectIdOf(db, project)) });
});
