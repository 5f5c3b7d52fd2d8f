import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { summary } from "@/lib/queries/totals";

export const GET = route({ access: "read" }, async (call) => {
  const { scope } = await readScope(call, {});
  return Response.json(await summary(call.db, scope));
});
