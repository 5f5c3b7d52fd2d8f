import { asc, isNotNull, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches, projects } from "@/lib/db/schema";
import { formatInstant } from "@/lib/wire/instant";
import type { ProjectReply } from "@/lib/wire/project";

export async function listProjects(db: Database): Promise<ProjectReply[]> {
  const start = (extreme: "min" | "max") =>
    sql`(select ${sql.raw(extreme)}(started_at) from dispatches where project_id = projects.id)`.mapWith(
      dispatches.startedAt,
    );
  const rows = await db
    .select({ name: sql<string>`${projects.name}`, first: start("min"), last: start("max") })
    .from(projects)
    .where(isNotNull(projects.name))
    .orderBy(asc(projects.name));
  return rows.map(({ name, first, last }) => ({
    name,
    first_started_at: formatInstant(first),
    last_started_at: formatInstant(last),
  }));
}
