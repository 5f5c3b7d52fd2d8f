import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { findings, MOST_DISPATCHES } from "@/lib/queries/findings";
import { wholeBetween } from "@/lib/sources/fields";

export const GET = route({ access: "read" }, async (call) => {
  const { scope, options } = await readScope(call, {
    newest: wholeBetween(1, MOST_DISPATCHES).default(MOST_DISPATCHES),
  });
  return Response.json(await findings(call.db, scope, options.newest));
});
