import { group } from "d3-array";
import { and, gte, lt, max, min, type SQL, sql } from "drizzle-orm";
import { nearest, sentenceOf, type Verdict, verdictOf } from "@/lib/analysis/alerts/judge";
import { HOUR_MS, SECOND_MS } from "@/lib/base/units";
import { isCalendar, lengthOf, type OnFinding, type Subject, subjectName, type Threshold } from "@/lib/contract/alerts";
import type { FilterInput } from "@/lib/contract/filter";
import type { Finding } from "@/lib/contract/schemas/finding";
import type { Database } from "@/lib/server/db/database";
import { type alerts, dispatches, type firings } from "@/lib/server/db/schema";
import { selectedDispatches } from "@/lib/server/filter/conditions";
import { parseFilter, type Scope } from "@/lib/server/filter/filter";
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
  const late = await lateStarts(db, scope, alert, when, nowMs);
  const all = await readingsIn(db, scope, when, await windowsSince(db, when, late?.from ?? nowMs, nowMs));
  return all.map(({ subject, readings }): Observation => {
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
    const note = reading === current ? "" : " This is from receipts that arrived late.";
    return {
      ...{ subject, value: reading.value, atLeast: reading.atLeast, verdict: judged(reading) },
      sentence: sentenceOf(when, subject, reading) + note,
      filter: filterFor(alert.filter, subject, reading.window, when),
    };
  });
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
  const arrived = found.length > 0 ? await arrivals(db, scope, alert, window) : null;

  return [...group(found, (finding) => keyOf(subjectOf(finding)))].flatMap(([key, ofSubject]): Observation[] => {
    const endedMs = latest.get(key)?.resolvedAt ?? 0;
    // An outage that is over counts only when the news of it has just come.
    const isNews = (lastMs: number) => arrived !== null && lastMs >= arrived.from && lastMs > endedMs;
    const current = ofSubject.find(
      ({ spells, last_at }) => !spells || spells.some(({ recovered }) => !recovered) || isNews(Date.parse(last_at)),
    );
    const finding = current ?? (ofSubject[0] as Finding);
    const sentence = current ? finding.sentence : `The leg answers again. ${finding.sentence}`;
    return [{ ...evidenceOf(finding), sentence, verdict: current ? "breach" : "clear", atLeast: false }];
  });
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
