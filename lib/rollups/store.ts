import { sql } from "drizzle-orm";
import { slices, unnest } from "@/lib/db/bulk";
import type { Database } from "@/lib/db/database";
import { rollups } from "@/lib/db/schema";
import { eachInBackground } from "@/lib/turns";
import type { BucketChange } from "./bucket-changes";
import { withChanges } from "./cells";
import { WHOLE } from "./views";

type Row = Omit<typeof rollups.$inferSelect, "projectId">;
type Key = Omit<Row, "cells">;

const { span, start, view, cells } = rollups;

/** Adds changes to the stored buckets. The caller holds the lock on the project's rollups. */
export async function storeChanges(tx: Database, projectId: number, changes: readonly BucketChange[]): Promise<void> {
  const emptied: Row[] = [];
  for (const slice of slices(changes, () => 4)) {
    const rows = await changedRows(tx, projectId, slice);
    emptied.push(...rows.filter((row) => row.cells === ""));
    const kept = rows.filter((row) => row.cells !== "");
    await tx.execute(sql`
      insert into rollups (project_id, span, start, view, cells)
      select ${projectId}::int, * from ${unnest({ span, start, view, cells }, kept)}
      on conflict (project_id, span, start, view) do update set cells = excluded.cells`);
  }
  if (emptied.length === 0) return;
  // Where the whole is empty so is every view, even one that was given up.
  await tx.execute(sql`
    delete from rollups using ${unnest({ span, start, view }, emptied)}
    where project_id = ${projectId} and rollups.span = given.span and rollups.start = given.start
      and given.view in (rollups.view, ${WHOLE.name})`);
}

async function changedRows(tx: Database, projectId: number, changes: readonly BucketChange[]): Promise<Row[]> {
  const keyOf = (change: BucketChange): Key => ({ span: change.span, start: change.start, view: change.view.name });
  const nameOf = (key: Key) => `${key.span} ${key.start} ${key.view}`;
  // `offset 0` keeps each an index look-up, whatever the planner believes of a table that changes this fast.
  const found = await tx.execute<Row>(sql`
    select stored.* from ${unnest({ span, start, view }, changes.map(keyOf))}, lateral (
      select span, start, view, cells from rollups
      where project_id = ${projectId} and (span, start, view) = (given.span, given.start, given.view) offset 0
    ) as stored`);
  const stored = new Map(found.map((row) => [nameOf(row), row.cells]));

  const rows: Row[] = [];
  await eachInBackground(changes, (change) => {
    const before = stored.get(nameOf(keyOf(change)));
    if (before === null) return;
    rows.push({ ...keyOf(change), cells: withChanges(before ?? "", change.cells, change.view) });
  });
  return rows;
}
