import { z } from "zod";
import { MAX_RETENTION_DAYS, PROJECT_NAME, PROJECT_NAME_RULE } from "@/lib/contract/names";
import { ingestReplySchema } from "@/lib/contract/schemas/ingest";
import { projectSchema, tagAttributes } from "@/lib/contract/schemas/project";
import { rowsOf } from "@/lib/contract/schemas/values";
import { createProject, ensureProject, existingProjectId, setTagAttributes } from "@/lib/server/db/projects";
import { route } from "@/lib/server/http/route";
import { deleteProject } from "@/lib/server/jobs/delete-project";
import { loadDemo } from "@/lib/server/jobs/demo";
import { setRetention } from "@/lib/server/jobs/retention";
import { findProject, listProjects } from "@/lib/server/reads/projects";

export const getProjects = route({
  method: "GET",
  path: "/api/v1/projects",
  access: "read",
  summary: "Each project, and the time that it spans",
  description: "A key sees its own project alone.",
  reply: rowsOf(projectSchema),
  handle: async ({ db, caller, project }) => ({
    rows: caller === "owner" ? await listProjects(db) : [await findProject(db, project)],
  }),
});

export const addProject = route({
  method: "POST",
  path: "/api/v1/projects",
  access: "owner",
  summary: "Make an empty project",
  description: "A write makes the project that it names, too.",
  body: z.strictObject({
    name: z
      .string()
      .refine((name) => PROJECT_NAME.test(name), `expected ${PROJECT_NAME_RULE}`)
      .describe(`It has ${PROJECT_NAME_RULE}.`),
  }),
  reply: projectSchema,
  errors: { 409: "The name is taken." },
  async handle({ db, body }) {
    await createProject(db, body.name);
    return findProject(db, body.name);
  },
});

export const changeProject = route({
  method: "PATCH",
  path: "/api/v1/projects/{project}",
  access: "admin",
  summary: "Set how long the project's data is kept, or which attributes become tags",
  description:
    "What is left out stays as it is. Setting `retention_days` also ends the hold that a restore put on the project's retention.",
  body: z
    .strictObject({ retention_days: z.int().min(1).max(MAX_RETENTION_DAYS).nullable(), tag_attributes: tagAttributes })
    .partial()
    .refine((given) => Object.keys(given).length > 0, "expected retention_days or tag_attributes"),
  reply: projectSchema,
  async handle({ db, project, body }) {
    const projectId = await ensureProject(db, project);
    if (body.retention_days !== undefined) await setRetention(db, projectId, body.retention_days);
    if (body.tag_attributes) await setTagAttributes(db, projectId, body.tag_attributes);
    return findProject(db, project);
  },
});

export const removeProject = route({
  method: "DELETE",
  path: "/api/v1/projects/{project}",
  access: "admin",
  summary: "Delete a project, with its data, prices and keys",
  reply: projectSchema,
  errors: { 404: "There is no such project." },
  async handle({ db, project }) {
    const deleted = await findProject(db, project);
    await deleteProject(db, await existingProjectId(db, project));
    return deleted;
  },
});

export const addDemo = route({
  method: "POST",
  path: "/api/v1/demo",
  access: "owner",
  summary: "Load a synthetic week into the project `demo`, unless it is already there",
  reply: ingestReplySchema,
  handle: ({ context }) => loadDemo(context),
});
