import { readJson } from "@/lib/http/body";
import { simulateWhatIf } from "@/lib/http/operations/simulate";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { simulateDispatch } from "@/lib/simulation/simulations";

export const POST = route(simulateWhatIf, async ({ request, db, project, query }) => {
  readOptions(query, simulateWhatIf);
  const asked = await readJson(request, simulateWhatIf.body);
  return Response.json(await simulateDispatch({ db, project, signal: request.signal }, asked));
});
