export const KEY_SCOPES = ["ingest", "read", "admin"] as const;
export type KeyScope = (typeof KEY_SCOPES)[number];

/** What a route asks of its caller: nothing, a key with that scope, or the password itself. */
export type Access = "open" | KeyScope | "owner";

/** `admin` may do all that the other two may, in its own project. */
export function grants(scope: KeyScope, access: Access): boolean {
  return access !== "owner" && (scope === access || scope === "admin");
}
