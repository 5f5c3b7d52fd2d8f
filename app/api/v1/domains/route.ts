import { getDomains } from "@/lib/http/operations/analysis";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { domains } from "@/lib/queries/domains";

export const GET = route(getDomains, async (call) => {
  const { scope } = await readScope(call, getDomains);
  return Response.json({ rows: await domains(call.db, scope) });
});
