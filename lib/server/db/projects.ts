import { eq } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { log } from "@/lib/server/process/log";
import type { Database } from "./database";
import { projects } from "./schema";

/** Ids start at 1, so a project that does not exist reads as an empty one. */
export const NO_PROJECT = 0;

export async function projectIdOf(db: Database, name: string): Promise<number> {
  const [project] = await db.select({ id: projects.id }).from(projects).where(eq(projects.name, name));
  return project?.id ?? NO_PROJECT;
}

export type Project = typeof projects.$inferSelect;

export async function projectNamed(db: Database, name: string): Promise<Project | undefined> {
  const [project] = await db.select().from(projects).where(eq(projects.name, name));
  return project;
}

export async function setTagAttributes(db: Database, projectId: number, listed: readonly string[]): Promise<void> {
  const tagAttributes = [...new Set(listed)];
  await db.update(projects).set({ tagAttributes }).where(eq(projects.id, projectId));
}

export async function existingProjectId(db: Database, name: string): Promise<number> {
  const id = await projectIdOf(db, name);
  if (id === NO_PROJECT) throw noSuchProject(name);
  return id;
}

export function noSuchProject(name: string): LegworkError {
  return new LegworkError("not_found", `There is no project ${name}; GET /api/v1/projects lists them.`);
}

export async function createProject(db: Database, name: string): Promise<void> {
  const created = await db.insert(projects).values({ name }).onConflictDoNothing().returning();
  if (created.length === 0)
    throw new LegworkError("conflict", `There is already a project ${name}; choose another name.`);
  log.info({ project_id: created[0]?.id }, "project created");
}

/** The project's id. A write creates the project that it names. */
export async function ensureProject(db: Database, name: string): Promise<number> {
  return ((await projectNamed(db, name)) ?? (await madeProject(db, name))).id;
}

/** Another request may be making it too. */
export async function madeProject(db: Database, name: string): Promise<Project> {
  await db.insert(projects).values({ name }).onConflictDoNothing();
  const project = await projectNamed(db, name);
  if (project) return project;
  throw new LegworkError("unavailable", "The project was deleted during this request.");
}
