import { asc, eq, min } from "drizzle-orm";
import { DAY_MS, formatInstant, HOUR_MS } from "@/lib/base/units";
import { ALERT_LIMITS, isBudget } from "@/lib/contract/alerts";
import type { Budget } from "@/lib/contract/schemas/alert";
import { uncostedAttempts } from "@/lib/contract/totals";
import type { Database } from "@/lib/server/db/database";
import { alerts, dispatches } from "@/lib/server/db/schema";
import { parseFilter } from "@/lib/server/filter/filter";
import type { Stretch } from "@/lib/server/rollups/views";
import type { AlertRow } from "./observe";
import { cellsIn, filterFor, keyOf, NO_TRAFFIC, WEEK_MS } from "./readings";
import { calendarPeriods } from "./windows";

/** Burn is measured over whole days where there are some, so that nights and weekends weigh what they should. */
const BURN = { day: { overMs: DAY_MS, leastMs: HOUR_MS }, month: { overMs: WEEK_MS, leastMs: DAY_MS } };

/** Where each budget stands. One with `per` has a row for each of its costliest values. */
export async function listBudgets(db: Database, projectId: number, nowMs: number): Promise<Budget[]> {
  const rules = await db.select().from(alerts).where(eq(alerts.projectId, projectId)).orderBy(asc(alerts.createdAt));
  const [first] = await db
    .select({ ms: min(dispatches.startedAt) })
    .from(dispatches)
    .where(eq(dispatches.projectId, projectId));
  const budgets: Budget[] = [];
  for (const rule of rules) budgets.push(...(await standingOf(db, rule, nowMs - (first?.ms ?? nowMs), nowMs)));
  return budgets;
}

async function standingOf(db: Database, rule: AlertRow, historyMs: number, nowMs: number): Promise<Budget[]> {
  const { when, projectId, filter } = rule;
  if (!isBudget(when)) return [];
  const scope = { projectId, filter: parseFilter(filter) };
  const period = (await calendarPeriods(db, when, nowMs)).at(-1) as Stretch;
  const burnMs = Math.min(BURN[when.over].overMs, historyMs);
  const lately = await cellsIn(db, scope, when.per, [{ from: nowMs - burnMs, to: nowMs }]);
  const cells = await cellsIn(db, scope, when.per, [period]);
  cells.sort((a, b) => Number(b.totals.spend.known_usd) - Number(a.totals.spend.known_usd));

  const shown = cells.length > 0 ? cells.slice(0, ALERT_LIMITS.firingAtOnce) : [{ subject: {}, totals: NO_TRAFFIC }];
  return shown.map(({ subject, totals }) => {
    const recent = lately.find((cell) => keyOf(cell.subject) === keyOf(subject))?.totals ?? NO_TRAFFIC;
    const [spentUsd, recentUsd] = [totals.spend.known_usd, recent.spend.known_usd];
    const isKnown = spentUsd !== null && recentUsd !== null && burnMs >= BURN[when.over].leastMs;
    const usdPerMs = Number(recentUsd) / burnMs;
    const runsOutMs = nowMs + (when.above - Number(spentUsd)) / usdPerMs;
    return {
      ...{ alert_id: rule.id, name: rule.name, subject, over: when.over, tz: when.tz ?? "UTC" },
      ...{ from: formatInstant(period.from), to: formatInstant(period.to), filter: filterFor(filter, subject, period) },
      ...{
        limit_usd: when.above,
        spent_usd: spentUsd,
        at_least: uncostedAttempts(totals) + uncostedAttempts(recent) > 0,
      },
      burn_usd_per_day: isKnown ? usdPerMs * DAY_MS : null,
      forecast_usd: isKnown ? Number(spentUsd) + usdPerMs * (period.to - nowMs) : null,
      runs_out_at: isKnown && runsOutMs > nowMs && runsOutMs < period.to ? formatInstant(runsOutMs) : null,
    };
  });
}
