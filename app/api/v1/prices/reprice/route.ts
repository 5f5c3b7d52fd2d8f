import { projectIdOf } from "@/lib/db/projects";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { repriceAll } from "@/lib/prices/change";

export const POST = route({ access: "admin" }, async ({ db, project, query }) => {
  readOptions(query, {});
  return Response.json(await repriceAll(db, await projectIdOf(db, project)));
});
