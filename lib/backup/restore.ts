import { eq, getTableColumns, getTableName, sql } from "drizzle-orm";
import type { z } from "zod";
import type { Database } from "@/lib/db/database";
import { errorCodeOf, rootCause } from "@/lib/db/errors";
import { lockProject } from "@/lib/db/locks";
import { BACKED_UP_TABLES } from "@/lib/db/project-tables";
import { ensureProject, NO_PROJECT, projectIdOf } from "@/lib/db/projects";
import { attempts, keys, projects } from "@/lib/db/schema";
import { beforeAddingAttempts, refreshStatistics } from "@/lib/db/statistics";
import { refuseNewer, SCHEMA_VERSION, storedVersion } from "@/lib/db/version";
import { write } from "@/lib/db/write";
import { LegworkError } from "@/lib/errors";
import { log } from "@/lib/log";
import { restartRollups } from "@/lib/rollups/rebuild";
import { markDeleted } from "@/lib/upkeep/delete-project";
import { PROJECT_NAME } from "@/lib/wire/project";
import type { RestoredProject } from "@/lib/wire/upkeep";
import { endSchema, headerSchema, projectSchema, rowsIn } from "./format";
import { damaged, readLines } from "./read-lines";
import { openScratchFile } from "./spool";

/** SQLSTATEs for a value that does not fit its column, a broken constraint, and a value too large or deep. */
const BAD_DATA = /^(22|23|54)...$/;

interface Restoring {
  id: number;
  name: string;
  rows: Map<string, number>;
}

/** Restores all of a backup or none of it. Projects that it does not name are left as they are. */
export async function restore(
  db: Database,
  upload: AsyncIterable<Uint8Array>,
  replace: boolean,
): Promise<RestoredProject[]> {
  // All of it arrives first, so that a slow upload does not hold a transaction open.
  const file = await openScratchFile();
  try {
    for await (const chunk of upload) await file.appendFile(chunk);
    const restored = await write(db, (tx) => restoreLines(tx, readLines(file), replace));
    log.info({ projects: restored.length }, "backup restored");
    return restored.map(summaryOf);
  } catch (error) {
    throw BAD_DATA.test(errorCodeOf(error) ?? "") ? damaged((rootCause(error) as Error).message) : error;
  } finally {
    await file.close();
  }
}

async function restoreLines(tx: Database, lines: AsyncGenerator<string>, replace: boolean): Promise<Restoring[]> {
  refuseNewer(await storedVersion(tx));
  checkHeader((await lines.next()).value ?? "");
  const restored: Restoring[] = [];
  let [total, expected]: [number, number | undefined] = [0, undefined];
  for await (const line of lines) {
    if (expected !== undefined) throw damaged("it goes on after its end");
    const [page, current] = [rowsIn(line), restored.at(-1)];
    if (page && current) {
      total += await insertRows(tx, current, page);
      continue;
    }
    const project = read(projectSchema, line);
    expected = read(endSchema, line)?.rows;
    if (project) restored.push(await makeRoom(tx, project, replace));
    else if (expected === undefined) throw damaged("a line is of no known kind");
  }
  if (expected !== total) throw damaged(expected === undefined ? "it has no end" : "rows are missing");
  // First, or reading the dispatches back would be planned for an empty project.
  await refreshStatistics(tx);
  for (const { id } of restored) await restartRollups(tx, id);
  return restored;
}

function checkHeader(line: string): void {
  const header = read(headerSchema, line);
  if (!header) {
    const fix = "Restore takes what `legwork backup` wrote; for receipts and logs use `legwork import`.";
    throw new LegworkError("invalid", `This is not a Legwork backup. ${fix}`);
  }
  if (header.schema > SCHEMA_VERSION) {
    throw new LegworkError("invalid", "A newer Legwork wrote this backup; upgrade Legwork to restore it.");
  }
}

async function makeRoom(tx: Database, project: z.output<typeof projectSchema>, replace: boolean): Promise<Restoring> {
  const name = project.project;
  if (!PROJECT_NAME.test(name)) throw damaged("a project's name is not valid");
  const formerId = await projectIdOf(tx, name);
  if (formerId !== NO_PROJECT) {
    await lockProject(tx, formerId);
    if (!replace && (await holdsAnything(tx, formerId))) {
      const fix = "Delete it first, or restore with --replace to put the backup's in its place";
      throw new LegworkError("conflict", `The project ${name} is not empty here. ${fix}. Nothing was restored.`);
    }
    await markDeleted(tx, formerId);
  }
  const id = await ensureProject(tx, name);
  await tx.update(projects).set({ retentionDays: project.retention_days }).where(eq(projects.id, id));
  // The backup may hold the same keys as a project whose rows have yet to be removed.
  await tx.delete(keys).where(sql`project_id in (select id from projects where name is null)`);
  return { id, name, rows: new Map() };
}

async function holdsAnything(tx: Database, projectId: number): Promise<boolean> {
  const checks = BACKED_UP_TABLES.map((table) => sql`exists (select from ${table} where project_id = ${projectId})`);
  return (await tx.execute(sql`select where ${sql.join(checks, sql` or `)}`)).length > 0;
}

async function insertRows(tx: Database, project: Restoring, page: { table: string; rows: string }): Promise<number> {
  const table = BACKED_UP_TABLES.find((candidate) => getTableName(candidate) === page.table);
  if (!table) throw damaged("it names an unknown table");
  const given = Object.values(getTableColumns(table)).filter(
    (column) => column.name !== "project_id" && !column.generatedIdentity,
  );
  const columns = sql.join(
    given.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );
  if (table === attempts) await beforeAddingAttempts(tx);
  const { count } = await tx.execute(sql`
    insert into ${table} (project_id, ${columns})
    select ${project.id}::int, ${columns} from jsonb_populate_recordset(null::${table}, ${page.rows}::text::jsonb)`);
  project.rows.set(page.table, (project.rows.get(page.table) ?? 0) + count);
  return count;
}

function read<Schema extends z.ZodType>(schema: Schema, line: string): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function summaryOf({ name, rows }: Restoring): RestoredProject {
  const count = (table: string) => rows.get(table) ?? 0;
  return {
    name,
    dispatches: count("dispatches"),
    events: count("events"),
    prices: count("prices"),
    keys: count("keys"),
  };
}
