import type { FileHandle } from "node:fs/promises";
import { and, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { errorCodeOf, LegworkError, rootCause } from "@/lib/base/errors";
import { plural } from "@/lib/base/numbers";
import { DAY_MS } from "@/lib/base/units";
import { RETENTION_HOLD_DAYS } from "@/lib/contract/names";
import type { Step } from "@/lib/contract/progress";
import { refusal } from "@/lib/contract/restore-wording";
import type { RestoredProject } from "@/lib/contract/schemas/project";
import { keepRevoked } from "@/lib/server/access/keys";
import { type Database, readTogether } from "@/lib/server/db/database";
import { lockProject, write } from "@/lib/server/db/locks";
import { ensureProject, NO_PROJECT, projectIdOf } from "@/lib/server/db/projects";
import { alerts, attempts, counters, firings, projects } from "@/lib/server/db/schema";
import { beforeAddingAttempts, refreshStatistics } from "@/lib/server/db/statistics";
import { FORMAT_1_SCHEMA, refuseNewer, storedVersion } from "@/lib/server/db/version";
import { markDeleted } from "@/lib/server/jobs/delete-project";
import { log } from "@/lib/server/process/log";
import { restartRollups } from "@/lib/server/rollups/changes";
import { upgradeFormat1 } from "@/lib/server/storage/upgrade";
import { damaged, entriesOf, type SavedPage, type SavedProject } from "./format";
import { holdsAnything, planRestore, savedRows } from "./plan";

/** SQLSTATEs for a value that does not fit its column, a broken constraint, and a value too large or deep. */
const BAD_DATA = /^(22|23|54)...$/;

interface RestoreOptions {
  /** The one project to restore, or null for all that the backup holds. */
  only: string | null;
  replace: boolean;
  dryRun: boolean;
  step: Step;
}

/** Restores all that was asked for or none of it, and closes the file. Every other project is left as it is. */
export async function restore(db: Database, file: FileHandle, options: RestoreOptions): Promise<RestoredProject[]> {
  try {
    const plan = await readTogether(db, async (tx) => {
      refuseNewer(await storedVersion(tx));
      return planRestore(tx, file, options.only, options.step);
    });
    if (options.dryRun) return plan;
    if (!options.replace && plan.some(({ discards }) => discards)) throw new LegworkError("conflict", refusal(plan));
    await write(db, (tx) => load(tx, file, options));
    log.info({ projects: plan.length }, "backup restored");
    return plan;
  } catch (error) {
    throw BAD_DATA.test(errorCodeOf(error) ?? "") ? damaged((rootCause(error) as Error).message) : error;
  } finally {
    await file.close();
  }
}

async function load(tx: Database, file: FileHandle, { only, replace, step }: RestoreOptions): Promise<void> {
  refuseNewer(await storedVersion(tx));
  const ids = new Map<string, number>();
  let [isFormat1, rows] = [false, 0];
  for await (const entry of entriesOf(file)) {
    if (entry.kind === "header") isFormat1 = entry.schema === FORMAT_1_SCHEMA;
    else if (entry.kind === "project" && (only === null || only === entry.name)) {
      ids.set(entry.name, await makeRoom(tx, entry, replace));
    } else if (entry.kind === "page") {
      const id = ids.get(entry.project);
      if (id !== undefined) rows += await insertRows(tx, id, entry);
      step(`Restored ${plural(rows, "row")}`);
    }
  }
  // First, or reading the dispatches back would be planned for an empty project.
  await refreshStatistics(tx);
  for (const id of ids.values()) {
    await keepRevoked(tx, id);
    // A trial restore must page nobody.
    await tx.update(alerts).set({ paused: true }).where(eq(alerts.projectId, id));
    await tx
      .update(firings)
      .set({ resolvedAt: Date.now() })
      .where(and(eq(firings.projectId, id), isNull(firings.resolvedAt)));
    if (isFormat1) await upgradeFormat1(tx, id);
    await restartRollups(tx, id, step);
  }
}

/** Puts an empty project in the place of any that has the name, and returns its id. */
async function makeRoom(tx: Database, saved: SavedProject, replace: boolean): Promise<number> {
  const { name, retentionDays, tagAttributes } = saved;
  const formerId = await projectIdOf(tx, name);
  if (formerId !== NO_PROJECT) {
    await lockProject(tx, formerId);
    if (!replace && (await holdsAnything(tx, formerId))) {
      throw new LegworkError("conflict", `The project ${name} was written to just now. Nothing was restored.`);
    }
    await markDeleted(tx, formerId);
  }
  const id = await ensureProject(tx, name);
  // Prometheus's counters go on from where they were, and not back to the backup's totals.
  await tx.update(counters).set({ projectId: id }).where(eq(counters.projectId, formerId));
  const retentionHeldUntil = retentionDays === null ? null : Date.now() + RETENTION_HOLD_DAYS * DAY_MS;
  await tx.update(projects).set({ retentionDays, retentionHeldUntil, tagAttributes }).where(eq(projects.id, id));
  return id;
}

async function insertRows(tx: Database, projectId: number, page: SavedPage): Promise<number> {
  const given = Object.values(getTableColumns(page.table)).filter(
    (column) => column.name !== "project_id" && !column.generatedIdentity,
  );
  const columns = sql.join(
    given.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );
  if (page.table === attempts) await beforeAddingAttempts(tx);
  const { count } = await tx.execute(sql`
    insert into ${page.table} (project_id, ${columns}) select ${projectId}::int, ${columns} from ${savedRows(page)}`);
  return count;
}
