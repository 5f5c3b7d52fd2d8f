import { readJson } from "@/lib/http/body";
import { simulateSearch } from "@/lib/http/operations/simulate";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { searchPolicies } from "@/lib/simulation/simulations";

export const POST = route(simulateSearch, async ({ request, db, project, query }) => {
  readOptions(query, simulateSearch);
  const asked = await readJson(request, simulateSearch.body);
  return Response.json(await searchPolicies({ db, project, signal: request.signal }, asked));
});
