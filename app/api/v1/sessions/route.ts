import { getSessions } from "@/lib/http/operations/ledger";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { listSessions } from "@/lib/queries/sessions";

export const GET = route(getSessions, async (call) => {
  const { scope, options } = await readScope(call, getSessions);
  return Response.json(await listSessions(call.db, scope, { ...options, offset: options.cursor ?? 0 }));
});
