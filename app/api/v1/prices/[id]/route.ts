import { projectIdOf } from "@/lib/db/projects";
import { removePrice } from "@/lib/http/operations/prices";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { deletePrice } from "@/lib/prices/change";

export const DELETE = route<{ id: string }>(removePrice, async ({ db, project, query, params }) => {
  readOptions(query, removePrice);
  return Response.json(await deletePrice(db, await projectIdOf(db, project), params.id));
});
