import { getSpend } from "@/lib/http/operations/analysis";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { spend } from "@/lib/queries/spend";

export const GET = route(getSpend, async (call) => {
  const { scope } = await readScope(call, getSpend);
  return Response.json(await spend(call.db, scope));
});
