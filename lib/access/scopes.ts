/** What a route asks of its caller: nothing, a key with that scope, or the password itself. */
export type Access = "open" | "ingest" | "read" | "admin" | "owner";
