import { getSessions } from "@/lib/http/operations/ledger";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { decodeCursor, encodeCursor } from "@/lib/queries/cursor";
import { listSessions } from "@/lib/queries/sessions";
import type { SessionPage } from "@/lib/wire/session";

export const GET = route(getSessions, async (call) => {
  const { scope, options } = await readScope(call, getSessions);
  const { rows, next } = await listSessions(call.db, scope, { ...options, after: decodeCursor(options.cursor) });
  const page: SessionPage = { rows, next_cursor: next && encodeCursor(next) };
  return Response.json(page);
});
