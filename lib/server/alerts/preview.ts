import { cumsum, group, min, range, sort } from "d3-array";
import { measureOf, nearest, nextState, type State, sentenceOf, verdictOf } from "@/lib/analysis/alerts/judge";
import { formatInstant, HOUR_MS } from "@/lib/base/units";
import { isCalendar, lengthOf, type OnFinding, type Threshold, thresholdOf } from "@/lib/contract/alerts";
import type { Episode, Preview, Rule } from "@/lib/contract/schemas/alert";
import type { Database } from "@/lib/server/db/database";
import { parseFilter, type Scope } from "@/lib/server/filter/filter";
import { mapInTurns } from "@/lib/server/process/turns";
import { summary } from "@/lib/server/reads/figures";
import { evidenceOf, findingsOf } from "./observe";
import { cellsIn, filterFor, keyOf, readingsIn, WEEK_MS, within } from "./readings";
import { STEPS, windowsSince } from "./windows";

const MOST_LISTED = 100;
/** Each step reads the week once more, so a week with more dispatches than this is judged in windows that do not overlap. */
const BUSY_WEEK = 50_000;
/** A week of one-minute windows. Shorter ones cover less time. */
const MOST_WINDOWS = 10_080;

/** When a rule would have fired over the last week, had every receipt come at once. */
export async function preview(db: Database, projectId: number, rule: Rule, nowMs: number): Promise<Preview> {
  const { when } = rule;
  const fromMs = nowMs - ("finding" in when ? WEEK_MS : Math.min(WEEK_MS, MOST_WINDOWS * lengthOf(when)));
  const scope = within({ projectId, filter: parseFilter(rule.filter) }, { from: fromMs, to: nowMs });
  const { episodes, ...found } = await ("finding" in when
    ? ofFindings(db, scope, when)
    : ofMetric(db, scope, rule, when));
  episodes.sort((a, b) => b.fired_at.localeCompare(a.fired_at));
  const listed = { count: episodes.length, episodes: episodes.slice(0, MOST_LISTED) };
  return { from: formatInstant(fromMs), to: formatInstant(nowMs), ...found, ...listed };
}

async function ofFindings(db: Database, scope: Scope, when: OnFinding) {
  const episodes = (await findingsOf(db, scope, when)).flatMap((finding) => {
    const spells = finding.spells ?? [{ began_at: finding.first_at, ended_at: finding.last_at, recovered: true }];
    return spells.map(({ began_at, ended_at, recovered }): Episode => {
      const times = { fired_at: began_at, resolved_at: recovered ? ended_at : null };
      return { ...evidenceOf(finding), ...times, sentence: finding.sentence };
    });
  });
  return { episodes, nearest: null, step_ms: null };
}

async function ofMetric(db: Database, scope: Scope, { filter }: Rule, when: Threshold) {
  const [fromMs, nowMs] = [Number(scope.filter.from), Number(scope.filter.to)];
  const week = await summary(db, within({ ...scope, filter: parseFilter({}) }, { from: fromMs, to: nowMs }));
  const steps = isCalendar(when.over) || week.dispatches > BUSY_WEEK ? 1 : STEPS;
  const subjects = await readingsIn(db, scope, when, await windowsSince(db, when, fromMs, nowMs, steps));

  const episodes: Episode[] = [];
  const extremes = await mapInTurns(subjects, ({ subject, readings }) => {
    const all = readings();
    // Nothing has gone silent before its first dispatch.
    const first = all.findIndex(({ dispatches }) => dispatches > 0);
    const judged = all.slice(Math.max(0, first));
    // A sum starts afresh with each day or month, which is judged once, as a whole.
    const startsAfresh = isCalendar(when.over) && when.above !== undefined;
    let state: State = null;
    for (const reading of judged) {
      const { from, to } = reading.window;
      const [atMs, wasFiring] = [startsAfresh ? from : to, state !== null];
      const verdict = verdictOf(when, reading, wasFiring);
      state = nextState(when, state, verdict, atMs);
      // A check comes every few seconds, so a firing does not wait for the next window to resolve.
      state &&= nextState(when, state, verdict, Math.min(nowMs, atMs + lengthOf(when) / steps - 1));
      if (wasFiring && !state) (episodes.at(-1) as Episode).resolved_at = formatInstant(atMs);
      if (wasFiring || !state) continue;
      episodes.push({
        ...{ subject, value: reading.value, sentence: sentenceOf(when, subject, reading) },
        ...{ fired_at: formatInstant(atMs), resolved_at: startsAfresh && to <= nowMs ? formatInstant(to) : null },
        filter: filterFor(filter, subject, reading.window, when),
      });
      if (startsAfresh) state = null;
    }
    return (
      nearest(
        when,
        judged.filter(({ dispatches }) => dispatches >= (when.min_dispatches ?? 0)),
      ) ?? { value: null }
    );
  });
  if (isCalendar(when.over) && when.above !== undefined) await dateByRunningTotal(db, scope, when, episodes);
  return { episodes, nearest: nearest(when, extremes)?.value ?? null, step_ms: lengthOf(when) / steps };
}

/** A day's or a month's sum fires not at the start of its period, but in the hour in which it passes the threshold. */
async function dateByRunningTotal(db: Database, scope: Scope, when: Threshold, episodes: Episode[]): Promise<void> {
  const fromMs = min(episodes, ({ fired_at }) => Date.parse(fired_at));
  if (fromMs === undefined || (when.metric !== "spend_usd" && when.metric !== "dispatches")) return;
  const nowMs = Number(scope.filter.to);
  const hours = range(fromMs, nowMs, HOUR_MS).map((from) => ({ from, to: Math.min(from + HOUR_MS, nowMs) }));
  const cells = sort(await cellsIn(db, scope, when.per, hours), ({ window }) => window.from);
  const bySubject = group(cells, ({ subject }) => keyOf(subject));
  for (const episode of episodes) {
    const since = bySubject
      .get(keyOf(episode.subject))
      ?.filter(({ window }) => window.to > Date.parse(episode.fired_at));
    const running = cumsum(since ?? [], ({ totals }) => measureOf(when, totals, null).value);
    const passing = since?.[running.findIndex((total) => total > thresholdOf(when))];
    if (passing) episode.fired_at = formatInstant(passing.window.from);
  }
}
