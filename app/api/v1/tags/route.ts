import { getTags } from "@/lib/http/operations/ledger";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { tagKeys } from "@/lib/queries/tags";

export const GET = route(getTags, async (call) => {
  const { scope } = await readScope(call, getTags);
  return Response.json({ rows: await tagKeys(call.db, scope) });
});
