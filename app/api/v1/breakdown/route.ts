import { getBreakdown } from "@/lib/http/operations/totals";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { breakdown } from "@/lib/queries/breakdown";

export const GET = route(getBreakdown, async (call) => {
  const { scope, options } = await readScope(call, getBreakdown);
  return Response.json({ rows: await breakdown(call.db, scope, options.by, options.limit) });
});
