import type { FileHandle } from "node:fs/promises";
import { eq, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { LegworkError } from "@/lib/base/errors";
import { plural } from "@/lib/base/numbers";
import type { Step } from "@/lib/contract/progress";
import type { Holdings, RestoredKey, RestoredProject } from "@/lib/contract/schemas/project";
import type { Database } from "@/lib/server/db/database";
import { projectIdOf } from "@/lib/server/db/projects";
import { alerts, BACKED_UP_TABLES, dispatches, events, keys, policies, prices } from "@/lib/server/db/schema";
import { damaged, entriesOf, type SavedPage, type SavedProject } from "./format";

/** The tables whose rows are counted for people. `same` says that a stored row, `here`, is the backup's, `saved`. */
const COUNTED: { name: keyof Holdings; table: PgTable; same: SQL }[] = [
  { name: "dispatches", table: dispatches, same: sql`here.id = saved.id and here.digest = saved.digest` },
  { name: "events", table: events, same: sql`here.id = saved.id and here.digest = saved.digest` },
  {
    name: "prices",
    table: prices,
    same: sql`(here.provider, here.model, here.effective_from, here.rates, here.tiers)
      is not distinct from (saved.provider, saved.model, saved.effective_from, saved.rates, saved.tiers)`,
  },
  { name: "keys", table: keys, same: sql`here.hash = saved.hash` },
  {
    name: "alerts",
    table: alerts,
    same: sql`(here.name, here.filter, here.condition, here.notify) = (saved.name, saved.filter, saved.condition, saved.notify)`,
  },
  {
    name: "policy_versions",
    table: policies,
    same: sql`(here.name, here.version, here.policy) = (saved.name, saved.version, saved.policy)`,
  },
];

/**
 * What restoring a backup, or the one project of it with this name, would bring and discard. It changes nothing, and it
 * refuses a backup that is not whole.
 */
export async function planRestore(
  tx: Database,
  file: FileHandle,
  only: string | null,
  step: Step,
): Promise<RestoredProject[]> {
  const plans = new Map<string, Plan>();
  const names: string[] = [];
  let rows = 0;
  for await (const entry of entriesOf(file)) {
    if (entry.kind === "project") {
      names.push(entry.name);
      if (only === null || only === entry.name) plans.set(entry.name, await beginPlan(tx, entry));
    } else if (entry.kind === "page") {
      rows += (await addPage(tx, plans.get(entry.project), entry)) ?? (await countRows(tx, entry));
      step(`Checked ${plural(rows, "row")}`);
    } else if (entry.kind === "end" && entry.rows !== rows) {
      throw damaged("rows are missing");
    }
  }
  if (only !== null && plans.size === 0) {
    const held = names.join(", ") || "none";
    throw new LegworkError("not_found", `The backup has no project ${only}. It holds: ${held}.`);
  }
  return [...plans.values()].map(({ project }) => project);
}

interface Plan {
  /** The project that has the name now. */
  formerId: number;
  project: RestoredProject;
}

export async function holdsAnything(tx: Database, projectId: number): Promise<boolean> {
  const checks = BACKED_UP_TABLES.map((table) => sql`exists (select from ${table} where project_id = ${projectId})`);
  return (await tx.execute(sql`select where ${sql.join(checks, sql` or `)}`)).length > 0;
}

/** All that is stored starts out as discarded, and each page takes off the rows that the backup has too. */
async function beginPlan(tx: Database, { name, retentionDays }: SavedProject): Promise<Plan> {
  const formerId = await projectIdOf(tx, name);
  const none = { dispatches: 0, events: 0, prices: 0, keys: 0, alerts: 0, policy_versions: 0 };
  const stored = { ...none };
  for (const counted of COUNTED) stored[counted.name] = await tx.$count(counted.table, eq(sql`project_id`, formerId));
  const discards = (await holdsAnything(tx, formerId)) ? stored : null;
  return { formerId, project: { name, ...none, retention_days: retentionDays, key_list: [], discards } };
}

/** Returns how many rows the page has, or null where the plan has no use for it. */
async function addPage(tx: Database, plan: Plan | undefined, page: SavedPage): Promise<number | null> {
  const counted = COUNTED.find(({ table }) => table === page.table);
  if (!plan || !counted) return null;
  const { formerId, project } = plan;
  const [counts] = await tx.execute<{ saved: number; shared: number }>(sql`
    select count(*)::int as saved, count(*) filter (where (
      select true from ${page.table} as here where here.project_id = ${formerId} and ${counted.same} limit 1
    ))::int as shared
    from ${savedRows(page)}`);
  const [saved, shared] = [Number(counts?.saved), Number(counts?.shared)];
  project[counted.name] += saved;
  if (project.discards) project.discards[counted.name] -= shared;
  if (page.table === keys) project.key_list.push(...(await keysIn(tx, page)));
  return saved;
}

async function countRows(tx: Database, { rows }: SavedPage): Promise<number> {
  const [page] = await tx.execute<{ rows: number }>(sql`select json_array_length(${rows}::text::json) as rows`);
  return Number(page?.rows);
}

function keysIn(tx: Database, page: SavedPage): Promise<RestoredKey[]> {
  return tx.execute<RestoredKey>(sql`
    select id, name, scope, last_four, revoked_at is not null
      or hash in (select hash from revoked_keys)
      or hash in (select hash from keys where revoked_at is not null) as revoked
    from ${savedRows(page)} order by created_at, id`);
}

/** A page as a table named `saved`. */
export function savedRows({ table, rows }: SavedPage): SQL {
  return sql`jsonb_populate_recordset(null::${table}, ${rows}::text::jsonb) as saved`;
}
