import { ensureProject, existingProjectId } from "@/lib/db/projects";
import { readJson } from "@/lib/http/body";
import { changeProject, removeProject } from "@/lib/http/operations/projects";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { findProject } from "@/lib/queries/projects";
import { deleteProject } from "@/lib/upkeep/delete-project";
import { setRetention } from "@/lib/upkeep/retention";

export const PATCH = route<{ project: string }>(changeProject, async ({ request, db, project, query }) => {
  readOptions(query, changeProject);
  const { retention_days } = await readJson(request, changeProject.body);
  await setRetention(db, await ensureProject(db, project), retention_days);
  return Response.json(await findProject(db, project));
});

export const DELETE = route<{ project: string }>(removeProject, async ({ db, project, query }) => {
  readOptions(query, removeProject);
  const deleted = await findProject(db, project);
  await deleteProject(db, await existingProjectId(db, project));
  return Response.json(deleted);
});
