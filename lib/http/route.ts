import { type Database, servedDatabase } from "@/lib/db/database";
import { LegworkError } from "@/lib/errors";
import { shown } from "@/lib/sources/validate";
import { DEFAULT_PROJECT } from "@/lib/wire/project";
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

const PROJECT_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,63}$/u;

/** Makes a route handler: it checks the caller, picks the project, and turns errors into problems. */
export function route<Params = Record<string, never>>(handle: (call: Call<Params>) => Promise<Response>) {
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
  const expected = "up to 64 letters, digits, spaces, dots, dashes and underscores";
  throw new LegworkError("invalid", `project: expected ${expected}, got ${shown(name)}.`);
}
