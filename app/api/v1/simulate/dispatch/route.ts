import { readJson } from "@/lib/http/body";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { whatIfSchema } from "@/lib/simulation/requests";
import { simulateDispatch } from "@/lib/simulation/simulations";

export const POST = route({ access: "read" }, async ({ request, db, project, query }) => {
  readOptions(query, {});
  const asked = await readJson(request, whatIfSchema);
  return Response.json(await simulateDispatch({ db, project, signal: request.signal }, asked));
});
