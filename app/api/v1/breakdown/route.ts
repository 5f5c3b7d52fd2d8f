import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { breakdown } from "@/lib/queries/breakdown";
import { count, name, optional } from "@/lib/sources/fields";

export const GET = route({ access: "read" }, async (call) => {
  const { scope, options } = await readScope(call, { by: name, limit: optional(count) });
  const rows = await breakdown(call.db, scope, options.by);
  return Response.json({ rows: rows.slice(0, options.limit) });
});
