import { holdingMuch } from "@/lib/heap";
import { getFindings } from "@/lib/http/operations/analysis";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { findings } from "@/lib/queries/findings";

export const GET = route(getFindings, async (call) => {
  const { scope, options } = await readScope(call, getFindings);
  return Response.json(await holdingMuch(() => findings(call.db, scope, options.newest)));
});
