import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { retries } from "@/lib/queries/retries";

export const GET = route({ access: "read" }, async (call) => {
  const { scope } = await readScope(call, {});
  return Response.json(await retries(call.db, scope));
});
