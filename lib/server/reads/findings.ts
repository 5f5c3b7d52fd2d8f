import { setImmediate as letOthersRun } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import pLimit from "p-limit";
import QuickLRU from "quick-lru";
import { byImportance, ruleByRule } from "@/lib/analysis/findings/findings";
import { LegworkError } from "@/lib/base/errors";
import { formatInstant } from "@/lib/base/units";
import { MOST_FINDINGS_OF_A_RULE } from "@/lib/contract/names";
import type { Finding, FindingsReply } from "@/lib/contract/schemas/finding";
import type { Database } from "@/lib/server/db/database";
import { dispatches, rates } from "@/lib/server/db/schema";
import { selectedDispatches } from "@/lib/server/filter/conditions";
import { type Filter, parseFilter, type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { identityOf, pricingOf } from "@/lib/server/prices/store";
import { listDispatches, type PricedDispatch } from "./dispatches";
import type { Page } from "./keyset";
import { spendJumps } from "./spend-change";

export const MOST_DISPATCHES = 20_000;
const MOST_ATTEMPTS = 100_000;
/** Each page is a transaction of its own, so others get the embedded database's one connection in between. */
const PAGE_SIZE = 500;

const EXAMPLES = 3;

export async function findings(db: Database, scope: Scope, limit = MOST_DISPATCHES): Promise<FindingsReply> {
  const reply = await withEveryId(db, scope, limit);
  const asked = writtenFilter(scope.filter);
  const pairs = Object.entries(asked).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  const search = new URLSearchParams(limit === MOST_DISPATCHES ? pairs : [...pairs, ["newest", String(limit)]]);
  // Conditions on attempts are not carried over: they may have held for another attempt than the finding's.
  const ofDispatches = writtenFilter({ ...scope.filter, attempt: {} });
  const rows = reply.rows.map((finding) => ({
    ...finding,
    evidence: {
      filter: { ...ofDispatches, ...finding.evidence.filter, finding: `${finding.id}?${search}` },
      dispatch_ids: finding.evidence.dispatch_ids.slice(0, EXAMPLES),
    },
  }));
  const jumps = (await spendJumps(db, scope)).sort(byImportance);
  const count = jumps.splice(MOST_FINDINGS_OF_A_RULE).length;
  const omitted = count > 0 ? [...reply.omitted, { rule: "spend_jump" as const, count }] : reply.omitted;
  return { ...reply, rows: [...rows, ...jumps].sort(byImportance), omitted };
}

/** Each costs a search for findings, unless that has just been made. */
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
    const [id, ...query] = name.split("?");
    const search = new URLSearchParams(query.join("?"));
    const limit = Math.min(Math.max(1, Math.floor(Number(search.get("newest"))) || MOST_DISPATCHES), MOST_DISPATCHES);
    search.delete("newest");
    const filter = parseFilter(Object.fromEntries([...search.keys()].map((key) => [key, search.getAll(key)])));
    const { rows } = await withEveryId(
      db,
      await withFoundIds(db, { projectId: scope.projectId, filter }, budget),
      limit,
    );
    const found = rows.find((row) => row.id === id);
    if (!found) throw new LegworkError("invalid", "finding: the records no longer show this finding.");
    foundIds.push(found.evidence.dispatch_ids);
  }
  return foundIds.length > 0 ? { ...scope, foundIds: foundIds.flat() } : scope;
}

/** The findings, each with the ids of all its dispatches. */
function withEveryId(db: Database, scope: Scope, limit: number): Promise<FindingsReply> {
  const filter = blindToResults(scope.filter);
  const wider = filter && { ...scope, filter };
  return cached(db, wider ? [scope, wider] : [scope], limit, () => find(db, scope, wider, limit));
}

async function find(db: Database, scope: Scope, wider: Scope | null, limit: number): Promise<FindingsReply> {
  const { dispatches, truncated } = await newest(db, scope, limit);
  const unfiltered = wider && dispatches.length > 0 ? await newest(db, wider, limit) : { dispatches, truncated };

  // Where the unfiltered traffic ends first, older dispatches would be judged by some rules and not by others.
  const oldestMs = unfiltered.truncated ? unfiltered.dispatches.at(-1)?.startedAt : undefined;
  const read = dispatches.filter(({ startedAt }) => oldestMs === undefined || startedAt >= oldestMs);
  const listed: Finding[] = [];
  const omitted: FindingsReply["omitted"] = [];
  for (const ofRule of ruleByRule(read, unfiltered.dispatches)) {
    const ranked = ofRule.toSorted(byImportance);
    const rest = ranked.splice(MOST_FINDINGS_OF_A_RULE);
    listed.push(...ranked);
    if (rest[0]) omitted.push({ rule: rest[0].rule, count: rest.length });
    await letOthersRun();
  }
  return {
    rows: listed.sort(byImportance),
    omitted,
    dispatches_read: read.length,
    truncated: truncated || read.length < dispatches.length,
    read_from: formatInstant(oldestMs ?? read.at(-1)?.startedAt ?? null),
  };
}

async function newest(db: Database, scope: Scope, limit: number) {
  const dispatches: PricedDispatch[] = [];
  let attempts = 0;
  let next: Page<PricedDispatch>["next"] = null;
  do {
    const size = Math.min(PAGE_SIZE, limit - dispatches.length);
    const page: Page<PricedDispatch> = await listDispatches(db, scope, {
      order: "newest",
      limit: size,
      after: next ?? undefined,
    });
    dispatches.push(...page.rows);
    attempts += page.rows.reduce((sum, row) => sum + row.attempts.length, 0);
    next = page.next;
  } while (next && dispatches.length < limit && attempts < MOST_ATTEMPTS);
  return { dispatches, truncated: next !== null };
}

/** The filter without what selects by result, or null if nothing does. A leg does too: fallbacks follow failures. */
function blindToResults(filter: Filter): Filter | null {
  const { session, runtime, purpose, prefix, ...byResult } = filter.dispatch;
  if (Object.keys({ ...byResult, ...filter.attempt }).length === 0) return null;
  return { ...filter, dispatch: { session, runtime, purpose, prefix }, attempt: {} };
}

/** Keyed by what was read, so no write has to tell it anything, and each process can keep its own. */
const kept = new QuickLRU<string, FindingsReply>({ maxSize: 32 });
/** One at a time: each holds thousands of dispatches in memory, and the next is often the same question. */
const queued = pLimit(1);

/** Runs `find`, unless it has been run on the same newest `limit` dispatches of each of these scopes. */
async function cached(
  db: Database,
  scopes: readonly [Scope, ...Scope[]],
  limit: number,
  find: () => Promise<FindingsReply>,
): Promise<FindingsReply> {
  const key = await keyOf(db, scopes, limit);
  const known = kept.get(key);
  if (known) return known;

  return queued(async () => {
    const reply = kept.get(key) ?? (await find());
    // If the rows changed meanwhile, the reply belongs under neither key.
    if (key === (await keyOf(db, scopes, limit))) kept.set(key, reply);
    return reply;
  });
}

/** The range is left out: it moves every minute, and matters only through the rows that it selects. */
async function keyOf(db: Database, scopes: readonly [Scope, ...Scope[]], limit: number): Promise<string> {
  const [{ projectId, filter }] = scopes;
  const contents = [];
  for (const scope of scopes) contents.push(await contentsOf(db, scope, limit));
  // Repricing from a newer catalogue changes no price, but it does bring new rates.
  const pricing = [identityOf(await pricingOf(db, projectId)), await db.$count(rates, eq(rates.projectId, projectId))];
  return JSON.stringify([projectId, { ...filter, from: null, to: null }, limit, contents, pricing]);
}

async function contentsOf(db: Database, scope: Scope, limit: number): Promise<unknown> {
  const [contents] = await db.execute(sql`
    select sum(hashtextextended(id || digest, (date_part('epoch', received_at) * 1000)::bigint))::text as records, sum(total_usd) as spend
    from (
      select id, digest, total_usd, received_at from ${dispatches} where ${selectedDispatches(scope)}
      order by started_at desc, id desc limit ${limit + 1}
    ) as newest`);
  return contents;
}
