import { getDispatches } from "@/lib/http/operations/ledger";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { decodeCursor, encodeCursor } from "@/lib/queries/cursor";
import { dispatchReply } from "@/lib/queries/dispatch-reply";
import { listDispatches } from "@/lib/queries/dispatches";
import type { DispatchPage } from "@/lib/wire/dispatch";

export const GET = route(getDispatches, async (call) => {
  const { scope, options } = await readScope(call, getDispatches);
  const after = decodeCursor(options.cursor);
  const { rows, next } = await listDispatches(call.db, scope, { ...options, after });
  const page: DispatchPage = { rows: rows.map(dispatchReply), next_cursor: next && encodeCursor(next) };
  return Response.json(page);
});
