import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { listProjects } from "@/lib/queries/projects";

export const GET = route({ access: "read" }, async ({ db, query }) => {
  readOptions(query, {});
  return Response.json({ rows: await listProjects(db) });
});
