import { readJson } from "@/lib/http/body";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { simulateSchema } from "@/lib/simulation/requests";
import { simulatePolicy } from "@/lib/simulation/simulations";

export const POST = route({ access: "read" }, async ({ request, db, project, query }) => {
  readOptions(query, {});
  const asked = await readJson(request, simulateSchema);
  return Response.json(await simulatePolicy({ db, project, signal: request.signal }, asked));
});
