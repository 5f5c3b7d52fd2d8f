import { projectIdOf } from "@/lib/db/projects";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { deletePrice } from "@/lib/prices/change";

export const DELETE = route<{ id: string }>({ access: "admin" }, async ({ db, project, query, params }) => {
  readOptions(query, {});
  return Response.json(await deletePrice(db, await projectIdOf(db, project), params.id));
});
