import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { spend } from "@/lib/queries/spend";

export const GET = route({ access: "read" }, async (call) => {
  const { scope } = await readScope(call, {});
  return Response.json(await spend(call.db, scope));
});
