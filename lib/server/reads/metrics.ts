import { cumsum, group } from "d3-array";
import { eq, sql } from "drizzle-orm";
import type { Context } from "@/lib/server/context";
import type { Database } from "@/lib/server/db/database";
import { lockRollups, writeProject } from "@/lib/server/db/locks";
import { NO_PROJECT } from "@/lib/server/db/projects";
import { counters } from "@/lib/server/db/schema";
import { fold } from "@/lib/server/rollups/fold";
import { LEDGER_SERIES, raiseShown, type Series } from "@/lib/server/rollups/metrics";
import packageJson from "@/package.json" with { type: "json" };

type Row = typeof counters.$inferSelect;
type Labels = Record<string, string>;
/** A null value is unknown, and is left out. */
type Sample = [value: number | string | null, labels?: Labels, suffix?: string];

/** The project's metrics and this process's, in Prometheus's text format. */
export async function scrape(context: Context, projectId: number): Promise<string> {
  const db = context.databases.primary;
  const rows = projectId === NO_PROJECT ? [] : await currentCounters(db, projectId);
  const legs = [...new Set(rows.flatMap(({ leg, shown }) => (leg && Number(shown) > 0 ? leg : [])))].sort();
  const stored = group(rows, ({ metric, leg }) => metric + leg);
  const ledger = Object.entries<Series>(LEDGER_SERIES).map(([metric, series]) => {
    const samples = (series.hasNoLeg ? [""] : legs).flatMap((leg) => samplesOf(series, leg, stored.get(metric + leg)));
    return family(`legwork_${metric}`, series.type ?? "counter", series.help, samples);
  });
  return [...ledger, ...(await projectHealth(db, projectId)), ...processHealth(context)].join("");
}

/** Folds what is waiting first, so that a scrape counts all that was acknowledged before it. */
async function currentCounters(db: Database, projectId: number): Promise<Row[]> {
  await fold(db, projectId, true);
  return writeProject(db, projectId, "shared", async (tx) => {
    await lockRollups(tx, projectId, true);
    await raiseShown(tx, projectId);
    return tx.select().from(counters).where(eq(counters.projectId, projectId));
  });
}

function samplesOf({ label: name, always = [], type }: Series, leg: string, rows: readonly Row[] = []): Sample[] {
  const [provider, model] = JSON.parse(leg || "[]") as (string | null)[];
  const ofLeg: Labels = leg ? { provider: provider ?? "", model: model ?? "" } : {};
  const counted = rows.map((row) => [row.label, type === "gauge" ? row.held : row.shown] as const);
  const values = new Map([...always.map((label) => [label, "0"] as const), ...counted]);
  const labelled = (label: string) => (name ? { ...ofLeg, [name]: label } : ofLeg);
  if (type !== "histogram") return [...values].map(([label, value]) => [value, labelled(label)]);
  const upTo = [...cumsum(always, (bound) => Number(values.get(bound)))];
  return [
    ...always.map((bound, index): Sample => [upTo[index] ?? null, labelled(bound), "_bucket"]),
    [values.get("sum") ?? "0", ofLeg, "_sum"],
    [upTo.at(-1) ?? null, ofLeg, "_count"],
  ];
}

const PROJECT_GAUGES = {
  alerts_firing: [
    "Alerts that are firing.",
    sql`select count(*) from firings join alerts on (alerts.project_id, alerts.id) = (firings.project_id, alert_id)
      where firings.project_id = project.id and resolved_at is null and not paused`,
  ],
  alert_check_age_seconds: [
    "How long ago the least recently checked alert was checked.",
    sql`select extract(epoch from now() - min(greatest(checked_at, saved_at))) from alerts
      where project_id = project.id and not paused`,
  ],
  notices_failing: [
    "Notices that a webhook has refused, and that are still being tried.",
    sql`select count(*) from notices where project_id = project.id and due_at is not null and problem is not null`,
  ],
  rollup_backlog_bytes: [
    "Changes that the counters have yet to take in.",
    sql`select coalesce(sum(octet_length(facts)), 0) from rollup_changes where project_id = project.id`,
  ],
  last_dispatch_timestamp_seconds: [
    "When the latest dispatch started.",
    sql`select extract(epoch from max(started_at)) from dispatches where project_id = project.id and started_at <= now()`,
  ],
} as const;

async function projectHealth(db: Database, projectId: number): Promise<string[]> {
  const gauges = Object.entries(PROJECT_GAUGES);
  const columns = gauges.map(([name, [, query]]) => sql`(${query})::float8 as ${sql.identifier(name)}`);
  const [values] = await db.execute<Record<string, number | null>>(
    sql`select ${sql.join(columns, sql`, `)} from (select ${projectId}::int as id) as project`,
  );
  return gauges.map(([name, [help]]) => family(`legwork_${name}`, "gauge", help, [[values?.[name] ?? null]]));
}

function processHealth({ replies }: Context): string[] {
  const { user, system } = process.cpuUsage();
  const byStatus = [...replies].map(([code, count]): Sample => [count, { code: String(code) }]);
  return [
    family("legwork_build_info", "gauge", "Legwork's version.", [[1, { version: packageJson.version }]]),
    family("legwork_http_requests_total", "counter", "Requests that this process has answered.", byStatus),
    family("process_cpu_seconds_total", "counter", "CPU time.", [[(user + system) / 1e6]]),
    family("process_resident_memory_bytes", "gauge", "Resident memory.", [[process.memoryUsage.rss()]]),
    family("process_start_time_seconds", "gauge", "When the process started.", [[performance.timeOrigin / 1000]]),
  ];
}

function family(name: string, type: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.flatMap(([value, labels = {}, suffix = ""]) => {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}="${escaped(text)}"`);
    return value === null ? [] : `${name}${suffix}${pairs.length > 0 ? `{${pairs.join()}}` : ""} ${Number(value)}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

/** The format has these three escapes, and refuses any other. */
function escaped(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
}
