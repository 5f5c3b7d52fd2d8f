import { z } from "zod";
import { name } from "@/lib/contract/schemas/fields";
import { keySchema, keyScope, newKeySchema } from "@/lib/contract/schemas/project";
import { rowsOf } from "@/lib/contract/schemas/values";
import { createKey, listKeys, revokeKey } from "@/lib/server/access/keys";
import { logIn, logOut } from "@/lib/server/access/login";
import { ensureProject, projectIdOf } from "@/lib/server/db/projects";
import { route } from "@/lib/server/http/route";

const loginState = z.object({ logged_in: z.boolean() });

export const addLogin = route({
  method: "POST",
  path: "/api/v1/login",
  access: "open",
  summary: "Log a browser in",
  description: "It takes the password, or in its place a `read` or `admin` key, and sets a cookie with that access.",
  body: z.strictObject({ password: z.string({ error: "expected text" }) }),
  reply: loginState,
  errors: { 401: "The password or key is wrong.", 429: "This address has given too many wrong passwords." },
  // Anyone may send this body, so it must not be able to take the room that ingest needs.
  maxBodyBytes: 4096,
  async handle({ context, db, request, address, body }) {
    const response = Response.json({ logged_in: true });
    await logIn(db, context.password, { text: body.password, address }, request, response);
    return response;
  },
});

export const removeLogin = route({
  method: "DELETE",
  path: "/api/v1/login",
  access: "read",
  summary: "End the login whose cookie is sent",
  reply: loginState,
  async handle({ context, db, request }) {
    const response = Response.json({ logged_in: false });
    await logOut(db, context.password, request, response);
    return response;
  },
});

export const getKeys = route({
  method: "GET",
  path: "/api/v1/keys",
  access: "admin",
  summary: "The project's keys, newest first, without their secrets",
  reply: rowsOf(keySchema),
  handle: async ({ db, project }) => ({ rows: await listKeys(db, await projectIdOf(db, project)) }),
});

export const addKey = route({
  method: "POST",
  path: "/api/v1/keys",
  access: "admin",
  summary: "Make a key for the project",
  body: z.strictObject({ scope: keyScope, name: name.default("").describe("What the key is for.") }),
  reply: newKeySchema,
  handle: async ({ db, project, body }) => createKey(db, await ensureProject(db, project), body),
});

export const removeKey = route({
  method: "DELETE",
  path: "/api/v1/keys/{id}",
  access: "admin",
  summary: "Revoke a key",
  reply: keySchema,
  errors: { 404: "The project has no such key." },
  handle: async ({ db, project, id }) => revokeKey(db, await projectIdOf(db, project), id),
});
