import { readJson } from "@/lib/http/body";
import { simulate } from "@/lib/http/operations/simulate";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { simulatePolicy } from "@/lib/simulation/simulations";

export const POST = route(simulate, async ({ request, db, project, query }) => {
  readOptions(query, simulate);
  const asked = await readJson(request, simulate.body);
  return Response.json(await simulatePolicy({ db, project, signal: request.signal }, asked));
});
