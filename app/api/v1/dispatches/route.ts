import { z } from "zod";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { decodeCursor, encodeCursor } from "@/lib/queries/cursor";
import { dispatchReply } from "@/lib/queries/dispatch-reply";
import { listDispatches } from "@/lib/queries/dispatches";
import { wholeBetween } from "@/lib/sources/fields";
import type { DispatchPage } from "@/lib/wire/dispatch";

export const GET = route(async (call) => {
  const { scope, options } = await readScope(call, {
    limit: wholeBetween(1, 1000).default(100),
    order: z.enum(["newest", "oldest"]).default("newest"),
    cursor: z.string().optional(),
  });
  const after = options.cursor ? decodeCursor(options.cursor) : undefined;
  const { rows, next } = await listDispatches(call.db, scope, { ...options, after });
  const page: DispatchPage = { rows: rows.map(dispatchReply), next_cursor: next && encodeCursor(next) };
  return Response.json(page);
});
