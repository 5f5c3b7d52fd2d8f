import { getRetries } from "@/lib/http/operations/analysis";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { retries } from "@/lib/queries/retries";

export const GET = route(getRetries, async (call) => {
  const { scope } = await readScope(call, getRetries);
  return Response.json(await retries(call.db, scope));
});
