import { LegworkError } from "@/lib/base/errors";
import { type Access, grants } from "@/lib/contract/names";
import { type Caller, hashOf, holderOf, isKeyShaped } from "@/lib/server/access/keys";
import { loggedIn } from "@/lib/server/access/login";
import { tryPassword } from "@/lib/server/access/password";
import type { Context } from "@/lib/server/context";

/** Who is calling. It throws unless they may call a route that asks for this access. */
export async function authorise(context: Context, request: Request, address: string, access: Access): Promise<Caller> {
  const caller = await identify(context, request, address);
  if (caller === "owner" || grants(caller.scope, access)) return caller;
  const needed = access === "owner" ? "the admin password" : `a key with the scope ${access}`;
  throw new LegworkError("forbidden", `This key's scope is ${caller.scope}, and this route needs ${needed}.`);
}

async function identify({ databases, password }: Context, request: Request, address: string): Promise<Caller> {
  const db = databases.primary;
  if (password === null) return "owner";

  const bearer = bearerOf(request);
  if (bearer === null) {
    const caller = await loggedIn(db, password, request);
    if (caller) return caller;
    const fix = "Send `Authorization: Bearer KEY`, with a key from Settings or `legwork keys create`.";
    throw new LegworkError("unauthenticated", `This server asks for a key or a login. ${fix}`);
  }
  if (isKeyShaped(bearer)) {
    const holder = await holderOf(db, hashOf(bearer));
    if (holder) return holder;
  } else if (await tryPassword(db, password, { text: bearer, address, door: "bearer" })) {
    return "owner";
  }
  throw wrongKey();
}

/** For a request that has waited since it was authorised: its key may have been revoked, or its project deleted. */
export async function refuseLapsedKey(context: Context, request: Request, caller: Caller | null): Promise<void> {
  if (caller !== null && caller !== "owner") await identify(context, request, "");
}

function wrongKey(): LegworkError {
  const fix = "make a new one in Settings or with `legwork keys create`";
  return new LegworkError("unauthenticated", `The key is wrong or has been revoked; ${fix}.`);
}

function bearerOf(request: Request): string | null {
  const token = request.headers.get("authorization")?.match(/^Bearer +(.+)$/i)?.[1];
  // Headers arrive as Latin-1, and a password may hold any letter.
  return token === undefined ? null : Buffer.from(token, "latin1").toString();
}
