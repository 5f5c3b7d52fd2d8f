import { getSummary } from "@/lib/http/operations/totals";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { summary } from "@/lib/queries/summary";

export const GET = route(getSummary, async (call) => {
  const { scope } = await readScope(call, getSummary);
  return Response.json(await summary(call.db, scope));
});
