import { sql } from "drizzle-orm";
import type { Batch } from "./batch";

/** How many of the latest spare links wait for a member that needs them. */
export const KEPT_SPARES = 200;

/** Drops the older spare links, but for those that a stored part names as its parent, which become ordinary links. */
export async function dropOldSpares({ tx, projectId }: Batch): Promise<void> {
  await tx.execute(sql`
    with old as (
      select source, id, exists (
        select from records as child
        where child.project_id = ${projectId} and child.source = spare.source and child.parent_id = spare.id
      ) as needed
      from records as spare
      where project_id = ${projectId} and role = 'spare' and (source, id) not in (
        select source, id from records where project_id = ${projectId} and role = 'spare'
        order by at desc limit ${KEPT_SPARES})
      for update of spare skip locked
    ), kept as (
      update records set role = 'link' from old
      where project_id = ${projectId} and records.source = old.source and records.id = old.id and needed
    )
    delete from records using old
    where project_id = ${projectId} and records.source = old.source and records.id = old.id and not needed`);
}
