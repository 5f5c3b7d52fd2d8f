import { projectIdOf } from "@/lib/db/projects";
import { LegworkError } from "@/lib/errors";
import { getSession } from "@/lib/http/operations/ledger";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { findSession } from "@/lib/queries/session";
import { shown } from "@/lib/sources/validate";

export const GET = route<{ id: string }>(getSession, async ({ db, project, query, params }) => {
  readOptions(query, getSession);
  const session = await findSession(db, await projectIdOf(db, project), params.id);
  if (session) return Response.json(session);
  throw new LegworkError("not_found", `The project ${project} has no session ${shown(params.id)}; check both names.`);
});
