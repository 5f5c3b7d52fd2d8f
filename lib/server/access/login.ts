import { randomUUID } from "node:crypto";
import { and, eq, gt, lte, sql } from "drizzle-orm";
import { getIronSession } from "iron-session";
import { LegworkError } from "@/lib/base/errors";
import type { Database } from "@/lib/server/db/database";
import { logins } from "@/lib/server/db/schema";
import { log } from "@/lib/server/process/log";
import { type Caller, hashOf, holderOf, isKeyShaped } from "./keys";
import { type Guess, secretFrom, tryPassword } from "./password";

const COOKIE = "legwork-login";
const LIFETIME_S = 14 * 86_400;

/** Checks the password or the key, and sets the cookie on the response. */
export async function logIn(
  db: Database,
  set: string | null,
  guess: Omit<Guess, "door">,
  request: Request,
  response: Response,
) {
  const password = required(set);
  // A key that is pasted often brings a space or a line break along.
  const keyHash = isKeyShaped(guess.text.trim()) ? hashOf(guess.text.trim()) : null;
  const holder = keyHash === null ? null : await holderOf(db, keyHash);
  if (keyHash === null ? !(await tryPassword(db, password, { ...guess, door: "login" })) : !holder) {
    const wrong = keyHash === null ? "That is not the password." : "That key is wrong, or has been revoked.";
    throw new LegworkError("unauthenticated", wrong);
  }
  if (holder?.scope === "ingest") {
    throw new LegworkError("forbidden", "That key only sends records. Log in with a read key or an admin key.");
  }
  const cookie = await cookieOf(password, request, response);
  cookie.id = randomUUID();
  await db.insert(logins).values({ id: cookie.id, keyHash, expiresAt: Date.now() + LIFETIME_S * 1000 });
  await cookie.save();
  log.info({ address: guess.address, key_id: holder?.keyId }, "logged in");
}

/** Ends the login itself, so that a copy of its cookie is worth nothing. */
export async function logOut(
  db: Database,
  password: string | null,
  request: Request,
  response: Response,
): Promise<void> {
  const cookie = await cookieOf(required(password), request, response);
  if (cookie.id) await db.delete(logins).where(eq(logins.id, cookie.id));
  cookie.destroy();
}

/** Whom the request's cookie belongs to, or null. A login by key lasts only as long as the key works. */
export async function loggedIn(db: Database, password: string, request: Request): Promise<Caller | null> {
  const { id } = await cookieOf(password, request, new Response());
  if (!id) return null;
  const [login] = await db
    .select()
    .from(logins)
    .where(and(eq(logins.id, id), gt(logins.expiresAt, sql`now()`)));
  if (!login) return null;
  return login.keyHash === null ? "owner" : holderOf(db, login.keyHash);
}

export async function forgetOldLogins(db: Database): Promise<void> {
  await db.delete(logins).where(lte(logins.expiresAt, sql`now()`));
}

function required(password: string | null): string {
  if (password !== null) return password;
  throw new LegworkError("invalid", "This server has no login. To have one, set LEGWORK_ADMIN_PASSWORD.");
}

function cookieOf(password: string, request: Request, response: Response) {
  const options = {
    cookieName: COOKIE,
    password: secretFrom(password),
    ttl: LIFETIME_S,
    // A browser would drop a secure cookie that came over plain HTTP. Its `Origin` says which it is using.
    cookieOptions: { secure: request.headers.get("origin")?.startsWith("https:") ?? false },
  };
  const read = (from: Request) => getIronSession<{ id?: string }>(from, response, options);
  // The library throws at some malformed cookies, which are no different from none.
  return read(request).catch(() => read(new Request(request.url)));
}
