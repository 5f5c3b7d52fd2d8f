import { readFileSync } from "node:fs";
import type { IncomingMessage, RequestListener, Server } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import type createNextApp from "next";
import { LOGIN_PATH, loginPath, VIEWER_HEADER, type Viewer } from "@/lib/contract/names";
import { loggedIn } from "@/lib/server/access/login";
import type { Context } from "@/lib/server/context";
import { send } from "./front-door";
import { refuseForeignPages } from "./origin";
import { problemFor } from "./problem";

/** Where the product's files are: built, or the source in a checkout. */
export interface Installation {
  appDir: string;
  migrationsFolder: string;
  dev: boolean;
}

/** Starts Next inside this process. It serves pages only, and they hold no data: they read it from the API. */
export async function startPages(
  context: Context,
  { appDir, dev }: Installation,
  httpServer: Server,
): Promise<RequestListener> {
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  if (!dev) {
    // Next's standalone output cannot load a config file. Its own server.js hands the settings over the same way.
    const { config } = JSON.parse(readFileSync(join(appDir, ".next", "required-server-files.json"), "utf8"));
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  }
  const next: typeof createNextApp = createRequire(join(appDir, "package.json"))("next");
  const app = next({ dev, dir: appDir, httpServer });
  await app.prepare();
  const page = app.getRequestHandler();
  return async (incoming, response) => {
    const viewer = await viewerOf(context, headOf(incoming)).catch(problemFor);
    if (viewer instanceof Response) return send(viewer, response);
    incoming.headers[VIEWER_HEADER] = encodeURIComponent(JSON.stringify(viewer));
    return page(incoming, response);
  };
}

function headOf({ headers, method, url }: IncomingMessage): Request {
  const pairs = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Request(`http://legwork${url}`, {
    headers: pairs,
    method: method === "GET" || method === "HEAD" ? "GET" : "POST",
  });
}

/** What the login page itself needs. Any other path is closed, so a new page is closed without anyone's remembering. */
const PUBLIC = /^\/(_next\/static\/|(icon\.svg|favicon\.ico)$)/;

/** Who asks for a page, or a redirect if they may not have it. */
async function viewerOf({ databases, password }: Context, request: Request): Promise<Viewer | Response> {
  refuseForeignPages(request, password);
  const url = new URL(request.url);
  const owner = { hasPassword: password !== null, scope: "owner", project: null } as const;
  if (password === null) return url.pathname === LOGIN_PATH ? redirect("/") : owner;
  if (url.pathname === LOGIN_PATH || PUBLIC.test(url.pathname)) return { ...owner, scope: "read" };
  const caller = await loggedIn(databases.primary, password, request);
  if (caller) return caller === "owner" ? owner : { ...owner, scope: caller.scope, project: caller.project };
  // Next adds this when it fetches a page for a click, and it is no part of the page's address.
  if (url.searchParams.has("_rsc")) url.searchParams.delete("_rsc");
  return redirect(loginPath(url.pathname + url.search));
}

function redirect(location: string): Response {
  return new Response(null, { status: 307, headers: { location, "cache-control": "no-store" } });
}
