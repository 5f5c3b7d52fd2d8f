import { greatest, group } from "d3-array";
import { and, gte, lt, max, min, type SQL, sql } from "drizzle-orm";
import { measureOf, nearest, sentenceOf, type Verdict, verdictOf } from "@/lib/analysis/alerts/judge";
import { formatDuration, plural } from "@/lib/base/numbers";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/base/units";
import { isCalendar, lengthOf, type OnFinding, type Subject, subjectName, type Threshold } from "@/lib/contract/alerts";
import type { FilterInput } from "@/lib/contract/filter";
import type { Finding, OutageSpell } from "@/lib/contract/schemas/finding";
import { legName } from "@/lib/core/ledger/leg";
import type { Leg } from "@/lib/core/ledger/words";
import type { Database } from "@/lib/server/db/database";
import { type alerts, dispatches, type firings } from "@/lib/server/db/schema";
import { selectedDispatches } from "@/lib/server/filter/conditions";
import { parseFilter, type Scope } from "@/lib/server/filter/filter";
import { summary } from "@/lib/server/reads/figures";
import { findings } from "@/lib/server/reads/findings";
import type { Stretch } from "@/lib/server/rollups/views";
import { filterFor, keyOf, type Reading, readingsIn, within } from "./readings";
import { windowsSince } from "./windows";

export type AlertRow = typeof alerts.$inferSelect;
export type FiringRow = typeof firings.$inferSelect;

/** What a check found for one subject. */
export interface Observation extends Pick<FiringRow, "subject" | "value" | "sentence" | "filter"> {
  verdict: Verdict;
  atLeast: boolean;
}

/** Each subject's latest firing, by `keyOf`. */
export type Latest = ReadonlyMap<string, FiringRow>;

/** A receipt that is older than this when it arrives is history, as in an import, and is no reason to call anyone. */
const LATEST_MS = HOUR_MS;
/** A request that began before the last check may have committed after it. */
const COMMIT_MS = 20 * SECOND_MS;

/** An observation for each subject that has traffic or is firing. */
export async function observe(db: Database, alert: AlertRow, latest: Latest, nowMs: number): Promise<Observation[]> {
  const { projectId, when } = alert;
  const scope = { projectId, filter: parseFilter(alert.filter) };
  const seen = await ("finding" in when
    ? observeFindings(db, scope, alert, when, latest, nowMs)
    : observeMetric(db, scope, alert, when, latest, nowMs));

  const keys = new Set(seen.map(({ subject }) => keyOf(subject)));
  const gone = [...latest].filter(([key, { resolvedAt }]) => resolvedAt === null && !keys.has(key));
  const over = "finding" in when ? "The finding no longer shows" : "There is no traffic now";
  return seen.concat(
    gone.map(([, { subject, filter }]) => {
      const sentence = `${[over, subjectName(subject)].filter(Boolean).join(" for ")}.`;
      return { subject, filter, sentence, verdict: "unknown", value: null, atLeast: false };
    }),
  );
}

async function observeMetric(
  db: Database,
  scope: Scope,
  alert: AlertRow,
  when: Threshold,
  latest: Latest,
  nowMs: number,
) {
  // A project that has yet to send anything has not gone silent, until the rule has waited for a whole window.
  const isTooSoon = when.below !== undefined && nowMs < alert.createdAt + lengthOf(when);
  if (isTooSoon && !(await hasDispatches(db, alert.projectId))) return [];
  const late = await lateStarts(db, scope, alert, when, nowMs);
  const all = await readingsIn(db, scope, when, await windowsSince(db, when, late?.from ?? nowMs, nowMs));
  const observations = all.map(({ subject, readings }): Observation => {
    const { resolvedAt } = latest.get(keyOf(subject)) ?? { resolvedAt: 0 };
    const judged = (reading: Reading) => verdictOf(when, reading, resolvedAt === null);
    const past = readings();
    const current = past.pop() as Reading;
    // A past window is judged again if late receipts fell in it, unless an earlier firing has covered it.
    const revised = past.filter(({ window }) => late && window.from <= late.to && window.to > (resolvedAt ?? 0));
    const worst = nearest(
      when,
      revised.filter((reading) => judged(reading) === "breach"),
    );
    const reading = judged(current) === "breach" ? current : (worst ?? current);
    return {
      ...{ subject, value: reading.value, atLeast: reading.atLeast, verdict: judged(reading) },
      sentence: sentenceOf(when, subject, reading) + (reading === current ? "" : ARRIVED_LATE),
      filter: filterFor(alert.filter, subject, reading.window, when),
    };
  });
  for (const seen of observations) {
    const isNew = seen.verdict === "breach" && latest.get(keyOf(seen.subject))?.resolvedAt !== null;
    if (isNew && !(await holdsUp(db, alert, when, seen))) seen.verdict = "unknown";
  }
  return observations;
}

const ARRIVED_LATE = " This is from receipts that arrived late.";

/**
 * A window lacks the calls that are still running, and so overstates a rate whenever failures are quicker than answers.
 * Before such a rule fires, the rate must also hold among all that ended in the window, whenever they began.
 */
async function holdsUp(db: Database, alert: AlertRow, when: Threshold, { subject, filter }: Observation) {
  if (!when.metric.endsWith("rate") || when.above === undefined || lengthOf(when) > LATEST_MS) return true;
  const [from, to] = [Date.parse(String(filter.from)), Date.parse(String(filter.to))];
  const earlier = parseFilter(filterFor(alert.filter, subject, { from: from - LATEST_MS, to }));
  const only = sql`dispatches.started_at + coalesce(span_ms, 0) * interval '1 ms' >= ${filter.from}::text::timestamptz`;
  const ended = await summary(db, { projectId: alert.projectId, filter: earlier, only });
  return verdictOf(when, measureOf(when, ended, null), true) === "breach";
}

/** The starts of the dispatches that have just arrived, and that the present window would hold only briefly or not at all. */
async function lateStarts(db: Database, scope: Scope, alert: AlertRow, when: Threshold, nowMs: number) {
  // More receipts cannot take a count or a sum below its threshold.
  if (when.above === undefined) return null;
  if (isCalendar(when.over)) {
    const [[period] = []] = await windowsSince(db, when, nowMs, nowMs);
    return arrivals(db, scope, alert, { from: nowMs - LATEST_MS, to: Number(period?.from) });
  }
  const halfMs = lengthOf(when) / 2;
  const isLate = sql`received_at > started_at + ${halfMs}::float8 * interval '1 ms'`;
  return arrivals(db, scope, alert, { from: nowMs - LATEST_MS, to: nowMs - halfMs }, isLate);
}

/** The first and last start, within a stretch, of the dispatches that have arrived since the last check. */
async function arrivals(db: Database, scope: Scope, alert: AlertRow, { from, to }: Stretch, only?: SQL) {
  if (from >= to) return null;
  const sinceMs = Math.max(alert.savedAt, (alert.checkedAt ?? 0) - COMMIT_MS);
  const { startedAt, receivedAt } = dispatches;
  const [found] = await db
    .select({ from: min(startedAt), to: max(startedAt) })
    .from(dispatches)
    .where(and(selectedDispatches(scope), gte(startedAt, from), lt(startedAt, to), gte(receivedAt, sinceMs), only));
  return found?.from == null || found.to === null ? null : { from: found.from, to: found.to };
}

async function observeFindings(
  db: Database,
  scope: Scope,
  alert: AlertRow,
  when: OnFinding,
  latest: Latest,
  nowMs: number,
) {
  // A range that moves once a minute lets the checks within it, and other rules, share one search.
  const toMs = Math.ceil(nowMs / 60_000) * 60_000;
  const window = { from: toMs - lengthOf(when), to: toMs };
  const found = await findingsOf(db, within(scope, window), when);
  const arrived = found.length > 0 ? await arrivals(db, scope, alert, { from: nowMs - LATEST_MS, to: toMs }) : null;

  const observations: Observation[] = [];
  for (const [key, ofSubject] of group(found, (finding) => keyOf(subjectOf(finding)))) {
    const finding = greatest(ofSubject, ({ last_at }) => last_at) as Finding;
    const seen = { ...evidenceOf(finding), sentence: finding.sentence, verdict: "breach", atLeast: false } as const;
    const ofOutage = finding.spells && (await latestOutage(db, alert, finding, latest.get(key), arrived, nowMs));
    observations.push({ ...seen, ...ofOutage });
  }
  return observations;
}

/** During a partial outage a few answers in a row mean nothing. */
const RECOVERY = { answers: 8, afterMs: 15 * MINUTE_MS };

/** A finding covers a leg's outages over a day, so that the leg's usual rate is known. An alert is about the latest. */
async function latestOutage(
  db: Database,
  { projectId }: AlertRow,
  { spells = [], leg, first_at, last_at, evidence }: Finding,
  firing: FiringRow | undefined,
  arrived: Stretch | null,
  nowMs: number,
) {
  const spell = greatest(spells, ({ ended_at }) => ended_at) as OutageSpell;
  // The link leaves the finding's own name out, since that changes while an outage goes on.
  const { finding: _, domain, ...onLeg } = evidence.filter;
  const count = async (filter: FilterInput) =>
    (await summary(db, { projectId, filter: parseFilter(filter) })).dispatches;
  const hit = { ...onLeg, ...(domain && { domain }), from: spells.length === 1 ? first_at : spell.began_at };
  const [value, answers] = [await count(hit), await count({ ...onLeg, from: last_at, to: "", settlement: "ok" })];

  const [lastMs, endedMs] = [Date.parse(last_at), firing?.resolvedAt ?? 0];
  // An outage that is over counts only when the news of it has just come.
  const isNews = arrived !== null && lastMs >= arrived.from && lastMs > endedMs;
  const isDown = !spell.recovered && nowMs - lastMs < LATEST_MS;
  const mayGoOn = firing?.resolvedAt === null && answers < RECOVERY.answers && nowMs - lastMs < RECOVERY.afterMs;
  const length = formatDuration(Date.parse(spell.ended_at) - Date.parse(spell.began_at));
  const said = `${legName(leg as Leg)} has had an outage of ${length}, which hit ${plural(value, "dispatch", "dispatches")}.`;
  if (isNews || isDown || mayGoOn) return { value, filter: hit, sentence: said };
  const since = answers > 0 ? "It answers again." : "Nothing has been sent to it since.";
  return { value, filter: hit, sentence: `${said} ${since}`, verdict: "clear" as const };
}

async function hasDispatches(db: Database, projectId: number): Promise<boolean> {
  return (await db.execute(sql`select from dispatches where project_id = ${projectId} limit 1`)).length > 0;
}

export async function findingsOf(db: Database, scope: Scope, { finding }: OnFinding): Promise<Finding[]> {
  return (await findings(db, scope, { rule: [finding] })).rows;
}

function subjectOf({ leg }: Finding): Subject {
  return { ...leg };
}

export function evidenceOf(finding: Finding): { subject: Subject; value: number; filter: FilterInput } {
  return { subject: subjectOf(finding), value: finding.dispatches, filter: finding.evidence.filter };
}
