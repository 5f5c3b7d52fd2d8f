import { getProjects } from "@/lib/http/operations/projects";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { listProjects } from "@/lib/queries/projects";

export const GET = route(getProjects, async ({ db, query }) => {
  readOptions(query, getProjects);
  return Response.json({ rows: await listProjects(db) });
});
