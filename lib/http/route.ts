import type { Access } from "@/lib/access/scopes";
import { type Database, servedDatabase } from "@/lib/db/database";
import { LegworkError } from "@/lib/errors";
import { shown } from "@/lib/sources/validate";
import { DEFAULT_PROJECT, PROJECT_NAME, PROJECT_NAME_RULE } from "@/lib/wire/project";
import { refuseForeignPages } from "./local-only";
import { problemFor } from "./problem";

export interface Call<Params> {
  request: Request;
  db: Database;
  /** The project's name. */
  project: string;
  /** Without `project`. */
  query: URLSearchParams;
  params: Params;
}

/** Makes a route handler: it checks the caller, picks the project, and turns errors into problems. */
export function route<Params = Record<string, never>>(
  _operation: { access: Access },
  handle: (call: Call<Params>) => Promise<Response>,
) {
  return async (request: Request, context: { params: Promise<Params> }): Promise<Response> => {
    try {
      refuseForeignPages(request);
      const query = new URL(request.url).searchParams;
      const project = projectIn(query);
      query.delete("project");
      return await handle({ request, db: servedDatabase(), project, query, params: await context.params });
    } catch (error) {
      return problemFor(error);
    }
  };
}

function projectIn(query: URLSearchParams): string {
  const [name = DEFAULT_PROJECT, ...others] = query.getAll("project");
  if (others.length > 0) throw new LegworkError("invalid", "project: may be given only once.");
  if (PROJECT_NAME.test(name)) return name;
  throw new LegworkError("invalid", `project: expected ${PROJECT_NAME_RULE}, got ${shown(name)}.`);
}
