import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { loadDemo } from "@/lib/ingest/demo";

export const POST = route({ access: "owner" }, async ({ db, query }) => {
  readOptions(query, {});
  return Response.json(await loadDemo(db));
});
