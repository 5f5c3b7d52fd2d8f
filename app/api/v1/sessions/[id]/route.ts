import { projectIdOf } from "@/lib/db/projects";
import { LegworkError } from "@/lib/errors";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { findSession } from "@/lib/queries/session";
import { shown } from "@/lib/sources/validate";

export const GET = route<{ id: string }>({ access: "read" }, async ({ db, project, query, params }) => {
  readOptions(query, {});
  const session = await findSession(db, await projectIdOf(db, project), params.id);
  if (session) return Response.json(session);
  throw new LegworkError("not_found", `The project ${project} has no session ${shown(params.id)}; check both names.`);
});
