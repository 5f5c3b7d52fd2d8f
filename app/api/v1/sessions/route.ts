import { z } from "zod";
import { pageSize, readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { listSessions } from "@/lib/queries/sessions";
import { count, flag, optional } from "@/lib/sources/fields";
import { SESSION_ORDERS } from "@/lib/wire/session";

export const GET = route({ access: "read" }, async (call) => {
  const { scope, options } = await readScope(call, {
    order: z.enum(SESSION_ORDERS).default("newest"),
    limit: pageSize,
    cursor: optional(count),
    limited: flag.default(false),
  });
  return Response.json(await listSessions(call.db, scope, { ...options, offset: options.cursor ?? 0 }));
});
