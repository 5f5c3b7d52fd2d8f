import { z } from "zod";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { series, seriesBy } from "@/lib/queries/series";
import { flag, name, optional } from "@/lib/sources/fields";
import { SERIES_BUCKETS } from "@/lib/wire/totals";

export const GET = route({ access: "read" }, async (call) => {
  const { scope, options } = await readScope(call, {
    bucket: z.enum(SERIES_BUCKETS).default("hour"),
    tz: name.default("UTC"),
    fill: flag.default(false),
    by: optional(name),
  });
  const rows = options.by ? seriesBy(call.db, scope, options, options.by) : series(call.db, scope, options);
  return Response.json({ rows: await rows });
});
