import { readJson } from "@/lib/http/body";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { searchSchema } from "@/lib/simulation/requests";
import { searchPolicies } from "@/lib/simulation/simulations";

export const POST = route({ access: "read" }, async ({ request, db, project, query }) => {
  readOptions(query, {});
  const asked = await readJson(request, searchSchema);
  return Response.json(await searchPolicies({ db, project, signal: request.signal }, asked));
});
