import { existingProjectId } from "@/lib/db/projects";
import { rebuild } from "@/lib/http/operations/upkeep";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { rebuildBatch } from "@/lib/upkeep/rebuild";

export const POST = route(rebuild, async ({ db, project, query }) => {
  const { cursor } = readOptions(query, rebuild);
  return Response.json(await rebuildBatch(db, await existingProjectId(db, project), cursor));
});
