import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { fallbacks } from "@/lib/queries/fallbacks";

export const GET = route({ access: "read" }, async (call) => {
  const { scope } = await readScope(call, {});
  return Response.json({ rows: await fallbacks(call.db, scope) });
});
