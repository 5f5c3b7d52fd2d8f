import { group, max, min } from "d3-array";
import { sql } from "drizzle-orm";
import { type Measure, measureOf } from "@/lib/analysis/alerts/judge";
import { DAY_MS, formatInstant } from "@/lib/base/units";
import { lengthOf, METRICS, type Subject, type Threshold } from "@/lib/contract/alerts";
import { type FilterInput, narrowed } from "@/lib/contract/filter";
import type { Totals } from "@/lib/contract/schemas/totals";
import type { Database } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import type { Scope } from "@/lib/server/filter/filter";
import { dimensionsOf, groupingOf } from "@/lib/server/reads/figures";
import { totalsBy } from "@/lib/server/reads/totals";
import { rolledUp } from "@/lib/server/rollups/read";
import { totalsFrom } from "@/lib/server/rollups/totals";
import type { Stretch } from "@/lib/server/rollups/views";
import { sideBySide } from "./windows";

export const WEEK_MS = 7 * DAY_MS;
export const NO_TRAFFIC = totalsFrom([]);

export interface Reading extends Measure {
  window: Stretch;
}

interface Cell {
  subject: Subject;
  window: Stretch;
  totals: Totals;
}

/** Postgres reorders an object's keys, so they are put in order here. */
export function keyOf(subject: Subject): string {
  return JSON.stringify(subject, Object.keys(subject).sort());
}

export function within(scope: Scope, { from, to }: Stretch): Scope {
  return { ...scope, filter: { ...scope.filter, from: Math.max(0, from), to } };
}

/** Totals for each subject in each window where it has traffic. Each window begins where the one before it ends. */
export async function cellsIn(db: Database, scope: Scope, per: string | undefined, windows: readonly Stretch[]) {
  const [first, last] = [windows[0], windows.at(-1)];
  if (!first || !last) return [];
  const [all, by] = [within(scope, { from: first.from, to: last.to }), per ? dimensionsOf(per) : []];
  const periods = async (_: Database, held: Stretch) =>
    windows.map(({ from, to }, index) => ({
      start: index,
      from: Math.max(from, held.from),
      to: Math.min(to, held.to),
    }));
  const starts = `{${windows.map(({ from }) => formatInstant(from))}}`;
  // As a subquery the list is parsed once, and not again for each row.
  const index = sql`width_bucket(${dispatches.startedAt}, (select ${starts}::text::timestamptz[])) - 1`;
  const { of, values } = groupingOf(by);
  const groups =
    (await rolledUp(db, all, { by, periods })) ?? (await totalsBy(db, all, { of, values: [index, ...values] }));
  return groups.map(({ key: [place, ...key], totals }): Cell => {
    const subject = Object.fromEntries(by.map((name, at) => [name, key[at]?.toString() ?? null]));
    return { subject, window: windows[Number(place)] as Stretch, totals };
  });
}

/** Each subject's figure in every window, in order of their ends. `layers` is as `windowsSince` gives it. */
export async function readingsIn(db: Database, scope: Scope, when: Threshold, layers: readonly Stretch[][]) {
  const windows = layers.flat().sort((a, b) => a.to - b.to);
  const cells: Cell[][] = [];
  for (const layer of layers) cells.push(await cellsIn(db, scope, when.per, layer));
  const present = group(cells.flat(), ({ subject }) => keyOf(subject));
  const earlier = group(await earlierCells(db, scope, when, windows), ({ subject }) => keyOf(subject));

  const keys = when.per ? [...new Set([...present.keys(), ...earlier.keys()])] : [keyOf({})];
  return keys.map((key) => ({
    subject: JSON.parse(key) as Subject,
    /** Made only when asked for, since a preview has tens of thousands of windows for each subject. */
    readings(): Reading[] {
      const totals = new Map(present.get(key)?.map((cell) => [cell.window, cell.totals]));
      // A value of `per` cannot have gone silent before it was first seen.
      const firstMs = when.per && !earlier.has(key) ? Number(min(totals.keys(), ({ to }) => to)) : 0;
      return windows.flatMap((window) => {
        const peakUsd = when.metric === "spend_growth" ? peakBefore(window, earlier.get(key) ?? []) : null;
        return window.to < firstMs ? [] : { ...measureOf(when, totals.get(window) ?? NO_TRAFFIC, peakUsd), window };
      });
    },
  }));
}

/** What came before the windows, where the rule needs it: to know usual spend, or which values have gone missing. */
function earlierCells(db: Database, scope: Scope, when: Threshold, windows: readonly Stretch[]): Promise<Cell[]> {
  const [first, last] = [windows[0] as Stretch, windows.at(-1) as Stretch];
  if (when.metric === "spend_growth") {
    const lengthMs = lengthOf(when);
    const toMs = Math.floor((last.to - DAY_MS) / lengthMs) * lengthMs;
    return cellsIn(db, scope, when.per, sideBySide(first.to - DAY_MS - WEEK_MS, toMs, lengthMs));
  }
  const missesSome = when.per !== undefined && when.below !== undefined;
  return cellsIn(db, scope, when.per, missesSome ? [{ from: first.from - WEEK_MS, to: first.from }] : []);
}

/** The costliest window of a week. That week ends a day ago, so that a jump is not measured against itself. */
function peakBefore({ to }: Stretch, earlier: readonly Cell[]): number | null {
  const week = earlier.filter(({ window }) => window.to <= to - DAY_MS && window.to >= to - DAY_MS - WEEK_MS);
  return max(week, ({ totals: { spend } }) => (spend.known_usd === null ? null : Number(spend.known_usd))) ?? null;
}

/** Selects a subject's dispatches in a window. With a rule's metric, only those that its figure counts. */
export function filterFor(filter: FilterInput, subject: Subject, { from, to }: Stretch, when?: Threshold): FilterInput {
  const ofSubject = {
    ...filter,
    ...Object.fromEntries(Object.entries(subject).map(([key, value]) => [key, [value ?? ""]])),
  };
  const behind = when?.above === undefined ? undefined : METRICS[when.metric].behind;
  return {
    ...(narrowed(ofSubject, behind ?? {}) ?? ofSubject),
    from: formatInstant(from),
    to: formatInstant(to),
  };
}
