import { byImportance, findingsOf, RULES } from "@/lib/analysis/findings/findings";
import { outages } from "@/lib/analysis/findings/outage";
import { LEG_DOMAINS, spellsIn } from "@/lib/analysis/findings/spells";
import { groupsOf, legKeyOf } from "@/lib/analysis/findings/traffic";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { legOf } from "@/lib/core/ledger/leg";
import { priceBook } from "@/lib/core/pricing/price-book";
import { dispatchesIn } from "../../support/reading";
import { worldOf } from "../synthetic/scenarios";

export const START_MS = Date.UTC(2026, 5, 1);
export const ACME = { provider: "acme", model: "acme-4" };
export const OTHER = { provider: "acme", model: "acme-5" };

const RATES = { input: "3", output: "15", cache_read: "0.3", cache_write: "3.75", cache_write_1h: null };
const PRICES = [ACME, OTHER].map((leg) => ({ id: leg.model, ...leg, effectiveFrom: null, ...RATES, tiers: [] }));

export function costed(records) {
  const book = priceBook({ prices: PRICES });
  return dispatchesIn(typeof records === "string" ? records : JSON.stringify(records)).map((dispatch) => ({
    ...dispatch,
    attempts: dispatch.attempts.map((attempt) => ({ ...attempt, cost: book.costOf(attempt) })),
  }));
}

/** The findings in these records: of one rule, or of all. */
export function found(records, rule) {
  return findingsIn(costed(records)).filter((finding) => rule === undefined || finding.rule === rule);
}

/** Receipts from the retry core, run against providers with these impairments. */
export function run(scenario, policy = {}, { seed = 1, dispatches = 1500 } = {}) {
  return runTraffic(worldOf(scenario, { seed, dispatches }), policy).receipts;
}

export function impaired(...primary) {
  return { impairments: () => ({ primary }) };
}

/** Receipts on one leg, a second apart. */
export function receipts(count, fields) {
  return Array.from({ length: count }, (_, index) => ({
    id: `d-${index}`,
    started_at: START_MS + index * 1000,
    ...ACME,
    ...(typeof fields === "function" ? fields(index) : fields),
  }));
}

export function ok(fields) {
  return { settlement: "ok", latency_ms: 800, usage: { input_tokens: 1000, output_tokens: 100 }, ...fields };
}

export function refused(status, fields) {
  return { settlement: "failed", status, latency_ms: 100, ...fields };
}

export function times(count, attempt) {
  return Array.from({ length: count }, () => attempt);
}

export function findingsIn(dispatches, unfiltered = dispatches) {
  const ofTraffic = Object.keys(RULES).flatMap((rule) => findingsOf(rule, { dispatches, unfiltered }));
  return [...outagesIn(unfiltered), ...ofTraffic].sort(byImportance);
}

/** Takes first attempts for probes, and gives them no cost. The server's tests cover the query that makes real ones. */
function outagesIn(dispatches) {
  const probes = dispatches
    .filter(({ attempts: [first] }) => first && (first.settlement === "ok" || LEG_DOMAINS.includes(first.domain)))
    .toSorted((a, b) => a.startedAt - b.startedAt || a.id.localeCompare(b.id));
  const isOk = ({ attempts }) => attempts[0].settlement === "ok";
  return groupsOf(probes, ({ attempts }) => legKeyOf(attempts[0])).flatMap((onLeg) => {
    const quarters = groupsOf(onLeg, ({ startedAt }) => Math.floor(startedAt / 900_000)).map((quarter) => ({
      pattern: quarter.map((one) => (isOk(one) ? "0" : "1")).join(""),
      firstMs: quarter[0].startedAt,
      lastMs: quarter.at(-1).startedAt,
    }));
    const failures = onLeg.flatMap((one, place) => {
      const endMs = one.startedAt + one.attempts[0].latencyMs;
      return isOk(one) ? [] : { ...one, place, probeMs: one.startedAt, probeEndMs: endMs, endMs, usd: null };
    });
    return outages({ leg: legOf(onLeg[0].attempts[0]), ...spellsIn(quarters), failures }, () => true);
  });
}
