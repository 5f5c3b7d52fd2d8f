import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { LegworkError } from "@/lib/base/errors";
import { DEFAULT_PROJECT, ID_IN_QUERY, MAY_LAG_HEADER, PROJECT_NAME, PROJECT_NAME_RULE } from "@/lib/contract/names";
import { shown } from "@/lib/contract/schemas/validate";
import { masked } from "@/lib/core/ledger/masked";
import { storable } from "@/lib/core/ledger/secrets";
import type { Caller } from "@/lib/server/access/keys";
import type { Context } from "@/lib/server/context";
import { scopeOf } from "@/lib/server/reads/scope";
import { addressOf } from "./address";
import { readJson } from "./body";
import { authorise } from "./caller";
import { refuseForeignPages } from "./origin";
import { problem, problemFor } from "./problem";
import { readQuery } from "./query";
import type { Route } from "./route";

/** The API. It answers every request in JSON, or as its route's protocol demands. */
export function router(context: Context, routes: readonly Route[]) {
  const app = new Hono<{ Bindings: HttpBindings | undefined }>({ strict: false });
  const patternOf = (path: string) => path.replace(/\{(\w+)\}/g, ":$1");
  for (const route of routes) {
    app.on(route.method, patternOf(route.path), async ({ req, env }) => {
      const address = env ? addressOf(env.incoming, context.proxies) : "unknown";
      const headers = {};
      const reply = await answer(context, route, req.raw, req.param(), address, headers);
      if (reply instanceof Response) return reply;
      if (!env) return Response.json(reply, { headers });
      // A Response would wrap these few bytes in a stream, which is a tenth of the cost of a small request.
      const body = JSON.stringify(reply);
      env.outgoing.setHeaders(new Map(Object.entries({ ...headers, "content-type": "application/json" }))).end(body);
      return RESPONSE_ALREADY_SENT;
    });
  }
  for (const path of new Set(routes.map((route) => route.path))) {
    const allow = routes
      .filter((route) => route.path === path)
      .map(({ method }) => method)
      .join(", ");
    app.all(patternOf(path), ({ req }) => {
      const refusal = problem(405, `${path} takes ${allow}, and not ${req.method}.`);
      refusal.headers.set("allow", allow);
      return refusal;
    });
  }
  return app.notFound(({ req }) => problem(404, `There is no route ${req.path}; GET /api/v1/openapi.json lists them.`));
}

async function answer(
  context: Context,
  route: Route,
  request: Request,
  params: Record<string, string>,
  address: string,
  replyHeaders: Record<string, string>,
) {
  const { databases, password, capacity } = context;
  try {
    if (!route.isProbe) refuseForeignPages(request, password);
    const caller = route.access === "open" ? null : await authorise(context, request, address, route.access);
    const query = new URLSearchParams(route.isProbe ? "" : new URL(request.url).search);
    const namedProject = projectFor(caller, projectIn(query, params.project));
    const project = namedProject ?? DEFAULT_PROJECT;
    const db = route.access === "read" && mayLag(request) ? databases.lagging : databases.primary;

    const { options, filter, tags } = readQuery(query, route);
    const id = idIn(params.id ?? params.name, options.id);
    const call = { context, request, address, caller, db, project, namedProject, id, replyHeaders };
    const body = route.body && (await readJson(call, route.body, route.maxBodyBytes));
    const scope = filter && { ...(await scopeOf(db, project, filter)), fromRows: options.from_rows === true };
    return await route.handle({ ...call, options, body, scope, tags });
  } catch (error) {
    return route.asError?.(request, problemFor(error)) ?? problemFor(error);
  } finally {
    capacity.release(request);
  }
}

/** Pages allow it, but for just after a change. A read that is posted is a simulation, which allows it by default. */
function mayLag({ method, headers }: Request): boolean {
  const said = headers.get(MAY_LAG_HEADER);
  return said === null ? method === "POST" : said === "true";
}

function idIn(inPath = "", inQuery: unknown): string {
  if (inQuery !== undefined && inPath !== ID_IN_QUERY) {
    throw new LegworkError("invalid", `id: the path names an id too; put ${ID_IN_QUERY} in its place.`);
  }
  // Postgres would refuse a NUL, and no id holds one. An id that holds a key is stored masked.
  return masked(storable(String(inQuery ?? inPath)));
}

function projectIn(query: URLSearchParams, inPath: string | undefined): string | null {
  const asked = query.getAll("project");
  if (inPath !== undefined && !asked.includes(inPath)) asked.push(inPath);
  const [name = null, ...others] = asked;
  if (others.length > 0) throw new LegworkError("invalid", "project: may be given only once.");
  if (name === null || PROJECT_NAME.test(name)) return name;
  throw new LegworkError("invalid", `project: expected ${PROJECT_NAME_RULE}, got ${shown(name)}.`);
}

function projectFor(caller: Caller | null, asked: string | null): string | null {
  if (caller === null || caller === "owner") return asked;
  if (asked === null || asked === caller.project) return caller.project;
  throw new LegworkError("forbidden", `This key belongs to another project than ${asked}; use one of its own keys.`);
}
