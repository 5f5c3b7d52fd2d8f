import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { domains } from "@/lib/queries/domains";

export const GET = route({ access: "read" }, async (call) => {
  const { scope } = await readScope(call, {});
  return Response.json({ rows: await domains(call.db, scope) });
});
