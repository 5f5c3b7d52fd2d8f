import { isLoggedIn } from "@/lib/access/login";
import { adminPassword } from "@/lib/access/password";
import { servedDatabase } from "@/lib/db/database";
import { LOGIN_PATH, loginPath } from "@/lib/wire/access";
import { refuseForeignPages } from "./origin";

/** What the login page itself needs. Any other path is closed, so a new page is closed without anyone's remembering. */
const PUBLIC = /^\/(_next\/static\/|(icon\.svg|favicon\.ico)$)/;

/** A redirect for a request that may not have its page, or null. Pages hold no data: they read it from the API. */
export async function pageGate(request: Request): Promise<Response | null> {
  refuseForeignPages(request);
  const url = new URL(request.url);
  const password = adminPassword();
  if (url.pathname === LOGIN_PATH) return password === null ? redirect("/") : null;
  if (password === null || PUBLIC.test(url.pathname)) return null;
  if (await isLoggedIn(servedDatabase(), password, request)) return null;
  // Next adds this when it fetches a page for a click, and it is no part of the page's address.
  if (url.searchParams.has("_rsc")) url.searchParams.delete("_rsc");
  return redirect(loginPath(url.pathname + url.search));
}

function redirect(location: string): Response {
  return new Response(null, { status: 307, headers: { location, "cache-control": "no-store" } });
}
