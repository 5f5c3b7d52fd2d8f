import { sql } from "drizzle-orm";
import { PgDialect } from "drizzle-orm/pg-core";
import { searchParamsOf } from "@/components/shared/api/request";
import { legValue, moveValue } from "@/lib/contract/filter";
import { DISPATCH_ORDERS, SESSION_ORDERS } from "@/lib/contract/names";
import { keysetOf } from "@/lib/server/reads/dispatches";
import { encodeCursor, orderOf } from "@/lib/server/reads/keyset";
import { LEGS } from "./legs";
import { lineBodies, load } from "./load";
import { rounded } from "./printer";
import { overview } from "./reads-overview";
import { mediansMs, pathOf, screenRange, timed, totalMs } from "./reads-timing";
import { traffic } from "./traffic";

const FACETS = [
  ...["provider", "model", "purpose", "runtime", "outcome", "stop", "attempts"],
  ...["settlement", "domain", "status", "billing", "reason", "wait", "tag.team"],
];
const DEPTH = 0.9;

// A request is `[label, route, query]`.

/** These should take about as long however many dispatches there are. */
const STEADY = [
  ["Spend: retries, fallbacks, gaps and cache", "spend"],
  ["Spend: by week", "series", { bucket: "week", fill: true }],
  ["Spend: why it changed", "spend/change"],
  ["Spend: the tag keys", "tags"],
  ["Retries: reach, stops and waits", "retries"],
  ["Retries: limit events", "events", { event: "limit", limit: 10 }],
  ["Legs: the series for each", "series", { by: "leg", bucket: "day" }],
  ["Legs: failure domains", "domains"],
  ["Legs: fallbacks", "fallbacks"],
  ["Sessions: newest", "sessions", { limit: 50 }],
  ["Sessions: those that hit a limit", "sessions", { limited: true }],
];

/** These rank tens of thousands of values. */
const RANKED = [
  ...SESSION_ORDERS.slice(1).map((order) => [`Sessions: ${order}`, "sessions", { order, limit: 50 }]),
  ["Spend: the 100 costliest sessions", "breakdown", { by: "session", order: "costliest", limit: 100 }],
  ...["session", "prefix", "tag.user"].map((by) => [`Facet: ${by}`, "facet", { by }]),
];

/** `known` is one of the site's dispatches. */
function others(known) {
  const rarestLeg = LEGS.at(-1);
  const filters = {
    failed: { outcome: "failed" },
    "one stop": { stop: "max_retries" },
    "five attempts": { attempts: 5 },
    "the rarest leg": { provider: rarestLeg.provider, model: rarestLeg.model },
    "a leg with no traffic": { model: "retired" },
    "a rare status": { status: 401 },
    "a rare status on the rarest leg": { status: 401, model: rarestLeg.model },
    "words of an error": { q: "context window" },
    "one user's tag": { "tag.user": known.tags.user },
    "one session": { session: known.session_id },
    "one prefix": { prefix: known.prefix_digest },
  };
  const ofFigures = {
    rescued: { rescued: true },
    "stops on a last leg": { stop: "max_retries", last_leg: legValue(LEGS[0]) },
    "one move": { move: moveValue(LEGS[0], LEGS[3]) },
    retried: { retried: true },
    "answers on a fallback": { on_fallback: true, settlement: "ok" },
    "one gap": { gap: "unsettled" },
  };
  return [
    ...FACETS.map((by) => [`Facet: ${by}`, "facet", { by }]),
    [
      "Spend: why it changed between two values of a tag",
      "spend/change",
      { tag: "env", before: "staging", after: "prod" },
    ],
    ...DISPATCH_ORDERS.map((order) => [`List: ${order}`, "dispatches", { order }]),
    ...Object.entries({ ...filters, ...ofFigures }).map(([name, filter]) => [`List: ${name}`, "dispatches", filter]),
    ...Object.entries(ofFigures).map(([name, filter]) => [`Totals: ${name}`, "summary", filter]),
    ["One dispatch", `dispatches/${known.id}`, null],
    ["One session", `sessions/${known.session_id}`, null],
    ["Projects", "projects", null],
  ];
}

export async function measureScreens({ small, large, print, ...whole }) {
  const range = screenRange(whole);
  const timing =
    (site, [, route, query]) =>
    () =>
      totalMs(site, [query === null ? route : pathOf(route, { ...range, ...query })]);
  const middle = pathOf("dispatches", { to: Math.round((whole.fromMs + whole.toMs) / 2), limit: 1 });
  const requestsOn = async (site) => [...STEADY, ...others((await timed(site, middle)).body.rows[0])];
  const [onLarge, onSmall] = [await requestsOn(large), await requestsOn(small)];
  const target = (atMost) => (large.client ? atMost : undefined);

  print.heading(`Each screen's 30 days at ${rounded(large.dispatches)}, against ${rounded(small.dispatches)}`);
  for (const [index, request] of onLarge.entries()) {
    const [value, baseline] = await mediansMs(timing(large, request), timing(small, onSmall[index]));
    print.compare(request[0], {
      value,
      baseline,
      unit: "ms",
      atMost: STEADY.includes(request) ? target(2) : undefined,
    });
  }

  async function againstOverview(label, site, measure, atMost, filter) {
    const [value, baseline] = await mediansMs(measure, () => totalMs(site, overview(whole, "UTC", filter)));
    print.compare(label, { value, baseline, unit: "ms", atMost: target(atMost) });
  }
  // The server remembers findings, so each request leaves out a few more dispatches than the last.
  let fromMs = Date.parse(range.from);
  const freshFindings = (site, query) => () => {
    fromMs += 1_800_000;
    return totalMs(site, [pathOf("findings", { ...range, from: fromMs, ...query })]);
  };

  print.heading(`30 days of ${rounded(large.dispatches)}, against the overview`);
  for (const request of RANKED) await againstOverview(request[0], large, timing(large, request), 5);
  await againstOverview("Findings", large, freshFindings(large), 10);
  await againstOverview("Findings: outages alone, as Legs asks", large, freshFindings(large, { rule: "outage" }));
  await againstOverview(
    "Findings of one runtime, from the rows",
    large,
    freshFindings(large, { runtime: "batch-worker" }),
  );
  await againstOverview("Findings, of a range that has not changed", large, timing(large, ["", "findings"]), 10);
  const [{ evidence }] = (await timed(large, pathOf("findings", range))).body.rows;
  for (const route of ["dispatches", "summary"]) {
    const path = `${route}?${searchParamsOf(evidence.filter)}`;
    await againstOverview(`The first finding's ${route}`, large, () => totalMs(large, [path]));
  }

  const healthy = { project: "healthy" };
  await load(small, lineBodies(answeredAtOnce(traffic({ ...small, seed: 3 }))), healthy.project);
  await small.settle();
  await againstOverview(
    `Findings in ${rounded(small.dispatches)} healthy dispatches`,
    small,
    freshFindings(small, healthy),
    10,
    healthy,
  );
}

function* answeredAtOnce(records) {
  for (const record of records) {
    const answer = record.attempts?.at(-1);
    if (answer?.settlement === "ok") yield { ...record, attempts: [{ ...answer, reason: "initial" }] };
  }
}

/** The cursor that paging would come to, most of the way down the list. */
async function deepCursor(site, order) {
  const keyset = keysetOf(order);
  const query = sql`
    select date_part('epoch', started_at) * 1000 as at, id, (${keyset.rank ?? sql`null`})::float8 as rank from dispatches
    order by ${orderOf(keyset)} offset ${sql.raw(String(Math.floor(DEPTH * site.dispatches)))} limit 1`;
  const [{ at, id, rank }] = await site.query(new PgDialect().sqlToQuery(query).sql);
  return encodeCursor({ at: Math.round(at), id, rank });
}

export async function measureDeepPages({ large, print, ...range }) {
  async function compare(label, route, query, cursor) {
    const first = pathOf(route, { ...screenRange(range), ...query });
    const paths = [`${first}&cursor=${cursor}`, first];
    if (!(await timed(large, paths[0])).body.next_cursor) throw new Error(`${label}: the deep page is not full.`);
    const [value, baseline] = await mediansMs(...paths.map((path) => async () => (await timed(large, path)).ms));
    print.compare(label, { value, baseline, unit: "ms", atMost: 2 });
  }

  print.heading(`A page ${100 * DEPTH}% of the way down, against the first`);
  for (const order of DISPATCH_ORDERS)
    await compare(`Deep page: ${order}`, "dispatches", { order }, await deepCursor(large, order));
  await compare("Deep page: newest sessions", "sessions", { limit: 20 }, await deepCursor(large, "newest"));
}
