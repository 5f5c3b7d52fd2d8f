import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { tagKeys } from "@/lib/queries/tags";

export const GET = route({ access: "read" }, async (call) => {
  const { scope } = await readScope(call, {});
  return Response.json({ rows: await tagKeys(call.db, scope) });
});
