import { getSeries } from "@/lib/http/operations/totals";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { series, seriesBy } from "@/lib/queries/series";

export const GET = route(getSeries, async (call) => {
  const { scope, options } = await readScope(call, getSeries);
  const rows = options.by ? seriesBy(call.db, scope, options, options.by) : series(call.db, scope, options);
  return Response.json({ rows: await rows });
});
