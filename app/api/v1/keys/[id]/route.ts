import { revokeKey } from "@/lib/access/keys";
import { projectIdOf } from "@/lib/db/projects";
import { removeKey } from "@/lib/http/operations/access";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";

export const DELETE = route<{ id: string }>(removeKey, async ({ db, project, query, params }) => {
  readOptions(query, removeKey);
  return Response.json(await revokeKey(db, await projectIdOf(db, project), params.id));
});
