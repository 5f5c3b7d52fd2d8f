import type { Access } from "@/lib/access/scopes";
import { type Database, servedDatabase } from "@/lib/db/database";
import { laggingDatabase } from "@/lib/db/replica";
import { LegworkError } from "@/lib/errors";
import { shown } from "@/lib/sources/validate";
import { MAY_LAG_HEADER } from "@/lib/wire/access";
import { DEFAULT_PROJECT, PROJECT_NAME, PROJECT_NAME_RULE } from "@/lib/wire/project";
import { authorise, type Caller } from "./caller";
import { release } from "./capacity";
import { refuseForeignPages } from "./origin";
import { problemFor } from "./problem";

export interface Call<Params> {
  request: Request;
  db: Database;
  /** The project's name. */
  project: string;
  /** The project that the key or the query names. Null where the owner names none. */
  namedProject: string | null;
  /** Null on an open route. */
  caller: Caller | null;
  /** Without `project`. */
  query: URLSearchParams;
  params: Params;
}

/**
 * Makes a route handler: it checks the caller, picks the project and the database, and turns errors into problems.
 * Nothing else hands a route the database, so none can read without having been authorised.
 */
export function route<Params = Record<string, never>>(
  { access }: { access: Access },
  handle: (call: Call<Params>) => Promise<Response>,
) {
  return async (request: Request, context: { params: Promise<Params> }): Promise<Response> => {
    try {
      refuseForeignPages(request);
      const caller = access === "open" ? null : await authorise(servedDatabase(), request, access);
      const query = new URL(request.url).searchParams;
      const namedProject = projectFor(caller, projectIn(query));
      query.delete("project");
      const db = access === "read" && mayLag(request) ? laggingDatabase() : servedDatabase();
      const project = namedProject ?? DEFAULT_PROJECT;
      return await handle({ request, db, project, namedProject, caller, query, params: await context.params });
    } catch (error) {
      return problemFor(error);
    } finally {
      release(request);
    }
  };
}

/** Pages say so, but for just after a change. Simulations are the reads that are posted. */
function mayLag({ method, headers }: Request): boolean {
  const said = headers.get(MAY_LAG_HEADER);
  return said === null ? method === "POST" : said === "true";
}

function projectIn(query: URLSearchParams): string | null {
  const [name = null, ...others] = query.getAll("project");
  if (others.length > 0) throw new LegworkError("invalid", "project: may be given only once.");
  if (name === null || PROJECT_NAME.test(name)) return name;
  throw new LegworkError("invalid", `project: expected ${PROJECT_NAME_RULE}, got ${shown(name)}.`);
}

function projectFor(caller: Caller | null, asked: string | null): string | null {
  if (caller === null || caller === "owner") return asked;
  if (asked === null || asked === caller.project) return caller.project;
  throw new LegworkError("forbidden", `This key belongs to another project than ${asked}; use one of its own keys.`);
}
