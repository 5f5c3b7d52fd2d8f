import type { Database } from "@/lib/db/database";
import { projectIdOf } from "@/lib/db/projects";
import type { Filter } from "./filter";

/** What a read may see: one project, through one filter. */
export interface Scope {
  projectId: number;
  filter: Filter;
  /** Pass the rollups by. */
  fromRows?: boolean;
}

export async function scopeOf(db: Database, project: string, filter: Filter): Promise<Scope> {
  return { projectId: await projectIdOf(db, project), filter };
}
