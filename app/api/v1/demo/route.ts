import { addDemo } from "@/lib/http/operations/projects";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { loadDemo } from "@/lib/ingest/demo";

export const POST = route(addDemo, async ({ db, query }) => {
  readOptions(query, addDemo);
  return Response.json(await loadDemo(db));
});
