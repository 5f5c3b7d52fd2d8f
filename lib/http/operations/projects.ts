import { ingestReplySchema } from "@/lib/wire/schemas/ingest";
import { projectSchema } from "@/lib/wire/schemas/project";
import { rowsOf } from "@/lib/wire/schemas/values";
import type { Operation } from "./operation";

export const getProjects = {
  method: "GET",
  path: "/api/v1/projects",
  access: "read",
  summary: "Each project, and the time that it spans",
  reply: rowsOf(projectSchema),
} satisfies Operation;

export const addDemo = {
  method: "POST",
  path: "/api/v1/demo",
  access: "owner",
  summary: "Load a synthetic week into the project `demo`, unless it is already there",
  reply: ingestReplySchema,
} satisfies Operation;
