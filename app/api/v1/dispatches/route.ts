import { z } from "zod";
import { pageSize, readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { decodeCursor, encodeCursor } from "@/lib/queries/cursor";
import { dispatchReply } from "@/lib/queries/dispatch-reply";
import { listDispatches } from "@/lib/queries/dispatches";
import { DISPATCH_ORDERS, type DispatchPage } from "@/lib/wire/dispatch";

export const GET = route({ access: "read" }, async (call) => {
  const { scope, options } = await readScope(call, {
    limit: pageSize,
    order: z.enum(DISPATCH_ORDERS).default("newest"),
    cursor: z.string().optional(),
  });
  const after = decodeCursor(options.cursor);
  const { rows, next } = await listDispatches(call.db, scope, { ...options, after });
  const page: DispatchPage = { rows: rows.map(dispatchReply), next_cursor: next && encodeCursor(next) };
  return Response.json(page);
});
