import { getFallbacks } from "@/lib/http/operations/analysis";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { fallbacks } from "@/lib/queries/fallbacks";

export const GET = route(getFallbacks, async (call) => {
  const { scope } = await readScope(call, getFallbacks);
  return Response.json({ rows: await fallbacks(call.db, scope) });
});
