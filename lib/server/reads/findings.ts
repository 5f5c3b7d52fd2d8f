import { setImmediate as letOthersRun } from "node:timers/promises";
import { max } from "d3-array";
import { eq, sql } from "drizzle-orm";
import pLimit from "p-limit";
import QuickLRU from "quick-lru";
import { byImportance, findingsOf } from "@/lib/analysis/findings/findings";
import { LegworkError } from "@/lib/base/errors";
import { formatInstant } from "@/lib/base/units";
import { FINDING_RULES, type FindingRule, MOST_FINDINGS_OF_A_RULE } from "@/lib/contract/names";
import type { Finding, FindingsProgress, FindingsReply } from "@/lib/contract/schemas/finding";
import { isAnyOf } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { dispatches, rates } from "@/lib/server/db/schema";
import { STARTED_MS, selectedDispatches } from "@/lib/server/filter/conditions";
import { type Filter, parseFilter, type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { identityOf, pricingOf } from "@/lib/server/prices/store";
import { CONTENTS } from "@/lib/server/summaries/findings";
import { queryOf } from "@/lib/server/summaries/read";
import { findOutages, findSwitches } from "./outages";
import { spendJumps, withBaseline } from "./spend-change";
import { MOST_DISPATCHES, trafficFor } from "./suspects";
import { TrafficReader } from "./traffic-reader";

/** A range with no more dispatches than this is quicker to read whole than to search for suspects. */
const FEW_DISPATCHES = 2000;
const EXAMPLES = 3;

export interface FindingsOptions {
  /** Left out, every rule. */
  rule?: readonly FindingRule[] | undefined;
  /** Judges only this many of the newest dispatches, and reads them all. */
  newest?: number | undefined;
  signal?: AbortSignal;
  onProgress?: (progress: FindingsProgress) => void;
}

export async function findings(db: Database, scope: Scope, options: FindingsOptions = {}): Promise<FindingsReply> {
  const { byRule, ...coverage } = await search(db, scope, options);
  const asked = { ...writtenFilter(scope.filter), ...(options.newest && { newest: String(options.newest) }) };
  const query = new URLSearchParams(
    Object.entries(asked).flatMap(([key, values]) => [values].flat().map((value) => [key, value])),
  );
  // Conditions on attempts are not carried over: they may have held for another attempt than the finding's.
  const ofDispatches = writtenFilter({ ...scope.filter, attempt: {} });
  function withFilter({ evidence, ...finding }: Finding): Finding {
    const filter = { ...ofDispatches, ...evidence.filter, finding: `${finding.id}?${query}` };
    // The filter of a jump in spend is exact as it stands.
    return {
      ...finding,
      evidence: finding.change ? evidence : { filter, dispatch_ids: evidence.dispatch_ids.slice(0, EXAMPLES) },
    };
  }
  return {
    rows: byRule.flatMap(({ listed }) => listed.map(withFilter)).sort(byImportance),
    omitted: byRule.flatMap(({ rule, omitted }) => (omitted > 0 ? [{ rule, count: omitted }] : [])),
    ...coverage,
  };
}

/** Each costs a search for its rule's findings, unless that has just been made. */
const MOST_NAMED = 4;

/**
 * Looks up the findings that a scope's filter names. A name is a finding's id and the query that found it, since under
 * another filter the rules would judge other traffic.
 */
export async function withFoundIds(db: Database, scope: Scope, budget = { left: MOST_NAMED }): Promise<Scope> {
  const foundIds: string[][] = [];
  for (const name of scope.filter.dispatch.finding ?? []) {
    budget.left -= 1;
    if (budget.left < 0) throw new LegworkError("invalid", `finding: expected at most ${MOST_NAMED}.`);
    const [id = "", ...rest] = name.split("?");
    const query = new URLSearchParams(rest.join("?"));
    const newest = Math.min(Math.max(0, Math.floor(Number(query.get("newest")))), MOST_DISPATCHES) || undefined;
    query.delete("newest");
    const filter = parseFilter(Object.fromEntries([...query.keys()].map((key) => [key, query.getAll(key)])));
    const rule = FINDING_RULES.filter((one) => one !== "spend_jump" && id.split("/")[0] === one);
    const { byRule } = await search(db, await withFoundIds(db, { projectId: scope.projectId, filter }, budget), {
      rule,
      newest,
    });
    const found = byRule[0]?.listed.find((row) => row.id === id);
    if (!found) throw new LegworkError("invalid", "finding: the records no longer show this finding.");
    foundIds.push(found.evidence.dispatch_ids);
  }
  return foundIds.length > 0 ? { ...scope, foundIds: foundIds.flat() } : scope;
}

/** One rule's most important findings, each with the ids of all its dispatches. */
interface Judged {
  rule: FindingRule;
  listed: Finding[];
  omitted: number;
  /** The start of the newest dispatch that it had to leave unread. */
  leftOutMs: number | undefined;
}

/** Keyed by what was read, so no write has to tell it anything, and each process can keep its own. */
const kept = new QuickLRU<string, Judged>({ maxSize: 16 * FINDING_RULES.length });
/** One large search at a time: each holds thousands of dispatches in memory, and the next is often the same question. */
const queued = pLimit(1);

async function search(db: Database, scope: Scope, options: FindingsOptions) {
  const rules = FINDING_RULES.filter((rule) => options.rule?.includes(rule) ?? true);
  const wider = { ...scope, filter: blindToResults(scope.filter) ?? scope.filter };
  const { key, count, widerCount } = await contentsOf(db, scope, wider);
  const newest = options.newest ?? (widerCount <= FEW_DISPATCHES ? FEW_DISPATCHES : null);
  const whole = newest === null ? null : await newestOf(db, wider, newest);
  // Where the newest are not all, the rules that read summaries are held to them too.
  const only = whole?.leftOutMs === undefined ? undefined : isAnyOf(dispatches.id, whole.ids);
  const reader = new TrafficReader(db, { ...scope, only }, { ...wider, only }, options.signal);

  async function find(rule: FindingRule): Promise<Finding[]> {
    if (rule === "outage") return findOutages(reader);
    if (rule === "model_switch") return findSwitches(reader);
    if (rule === "spend_jump") return spendJumps(db, reader.scope);
    return findingsOf(rule, await (whole ? reader.load(whole.ids) : trafficFor(rule, reader)));
  }

  async function judge(rule: FindingRule): Promise<Judged> {
    reader.leftOutMs = whole?.leftOutMs;
    const found = await find(rule);
    await letOthersRun();
    return ranked(rule, found, reader.leftOutMs);
  }

  const baseline = rules.includes("spend_jump") && JSON.stringify(await sumsOf(db, withBaseline(scope)));
  const keyOf = (rule: FindingRule) => `${rule} ${newest} ${key} ${rule === "spend_jump" && baseline}`;
  const isMissing = (rule: FindingRule) => !kept.has(keyOf(rule));
  async function judgeAll(): Promise<Judged[]> {
    const all: Judged[] = [];
    for (const rule of rules) {
      reader.stopIfGivenUp();
      options.onProgress?.({ rule, done: all.length, total: rules.length });
      all.push(kept.get(keyOf(rule)) ?? (await judge(rule)));
    }
    const fresh = all.filter(({ rule }) => isMissing(rule));
    // If the rows changed meanwhile, what was found belongs under neither key.
    if (fresh.length > 0 && key === (await contentsOf(db, scope, wider)).key) {
      for (const one of fresh) kept.set(keyOf(one.rule), one);
    }
    return all;
  }
  const byRule = await (!whole && rules.some(isMissing) ? queued(judgeAll) : judgeAll());

  const leftOutMs = max(byRule, (one) => one.leftOutMs);
  const [oldest] = await db.execute<{ ms: number }>(sql`
    select ${STARTED_MS} as ms from dispatches where ${selectedDispatches(scope)}
      and ${leftOutMs === undefined ? sql`true` : sql`started_at > ${formatInstant(leftOutMs)}::timestamptz`}
    order by started_at limit 1`);
  return {
    byRule,
    dispatches_read: whole?.leftOutMs === undefined ? count : (await reader.selectedAmong(whole.ids)).length,
    truncated: leftOutMs !== undefined,
    read_from: formatInstant(oldest?.ms ?? leftOutMs ?? null),
  };
}

function ranked(rule: FindingRule, found: Finding[], leftOutMs?: number): Judged {
  const mayBeCut = ({ first_at }: Finding) => leftOutMs !== undefined && Date.parse(first_at) >= leftOutMs;
  const listed = found
    .toSorted(byImportance)
    .slice(0, MOST_FINDINGS_OF_A_RULE)
    .map((one) => (mayBeCut(one) ? { ...one, sentence: `${one.sentence} Older dispatches were not counted.` } : one));
  return { rule, listed, omitted: found.length - listed.length, leftOutMs };
}

async function newestOf(db: Database, scope: Scope, limit: number) {
  const rows = await db.execute<{ id: string; ms: number }>(sql`
    select id, ${STARTED_MS} as ms from dispatches where ${selectedDispatches(scope)}
    order by started_at desc, id desc limit ${limit + 1}`);
  return { ids: rows.slice(0, limit).map(({ id }) => id), leftOutMs: rows[limit]?.ms };
}

/** The filter without what selects by result, or null if nothing does. A leg does too: fallbacks follow failures. */
function blindToResults(filter: Filter): Filter | null {
  const { session, runtime, purpose, prefix, ...byResult } = filter.dispatch;
  if (Object.keys({ ...byResult, ...filter.attempt }).length === 0) return null;
  const given = Object.entries({ session, runtime, purpose, prefix }).filter(([, values]) => values);
  return { ...filter, dispatch: Object.fromEntries(given), attempt: {} };
}

async function sumsOf(db: Database, scope: Scope): Promise<{ count: number }> {
  const [sums] = await queryOf<{ count: number }>(
    db,
    scope,
    CONTENTS,
    (rows) => sql`
      select coalesce(sum(dispatches), 0)::int as count, sum(hash) as hash, trim_scale(sum(usd)) as usd from ${rows} as contents`,
  );
  return sums as { count: number };
}

/** The range is left out of the key: it moves every minute, and matters only through the rows that it selects. */
async function contentsOf(db: Database, scope: Scope, wider: Scope) {
  const { projectId, filter } = scope;
  const own = await sumsOf(db, scope);
  const all = wider.filter === filter ? own : await sumsOf(db, wider);
  // Repricing from a newer catalogue changes no price, but it does bring new rates.
  const pricing = [identityOf(await pricingOf(db, projectId)), await db.$count(rates, eq(rates.projectId, projectId))];
  const key = JSON.stringify([projectId, { ...filter, from: null, to: null }, own, all, pricing]);
  return { key, count: own.count, widerCount: all.count };
}
