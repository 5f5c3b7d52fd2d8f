import { parseArgs } from "node:util";
import { sum } from "d3-array";
import { getOrCreate, median } from "@/lib/analysis/simulator/numbers";
import { simulate } from "@/lib/analysis/simulator/simulate";
import { knownSpendUsd } from "@/lib/analysis/synthetic/attempt";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { truthOf } from "@/lib/analysis/synthetic/truth";
import { priceBook } from "@/lib/core/pricing/price-book";
import { windowOver } from "../analysis/simulator/windows";
import { SCENARIOS, worldOf } from "../analysis/synthetic/scenarios";
import { FOREIGN } from "./foreign-scenarios";
import { HARDER } from "./harder-scenarios";
import { failedByIndependentDraws } from "./independent-draws";
import { AIMS, INTERVALS, judge } from "./judge";
import { LIMITED, limitedWorld, TRAFFIC, trafficIn } from "./limit-scenarios";
import { POLICIES, pairsFor } from "./pairs";
import { REQUEST_BOUND } from "./request-scenarios";

const OUTAGES = { ...SCENARIOS, ...HARDER, ...REQUEST_BOUND, ...FOREIGN };
const GROUPS = { outages: Object.keys(OUTAGES), limits: Object.keys(LIMITED) };
const { values, positionals } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    dispatches: { type: "string" },
    trace: { type: "string" },
    only: { type: "string" },
  },
  allowPositionals: true,
});
const seed = Number(values.seed);
// A real run is itself one draw. With fewer dispatches, chance alone can move its figures by more than the targets allow.
const sizeOf = (group) => Number(values.dispatches ?? { outages: 20_000, limits: 10_000 }[group]);
const known = Object.values(GROUPS).flat();
if (values.only && !(values.only in GROUPS)) throw new Error("--only takes outages or limits.");
const names = positionals.length > 0 ? positionals : (GROUPS[values.only] ?? known);
const unknown = names.find((name) => !known.includes(name));
if (unknown) throw new Error(`There is no provider "${unknown}". They are: ${known.join(", ")}.`);
const traffics = {
  batches: TRAFFIC.batches,
  ...(values.trace ? { trace: trafficIn(values.trace) } : { waves: TRAFFIC.waves }),
};

const signed = (share) => `${share < 0 ? "" : "+"}${(100 * share).toFixed(1)}%`;
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

function once(make) {
  const made = new Map();
  return (key) => getOrCreate(made, key, () => make(key));
}

function wordsFor({ misses, uncovered, excused, offTarget }) {
  const lists = {
    MISSES: misses,
    "INTERVAL MISSES": uncovered,
    "unsupported:": excused,
    "off in": offTarget.filter((figure) => excused.includes(figure)),
  };
  const said = Object.entries(lists).filter(([, figures]) => figures.length > 0);
  return said.map(([words, figures]) => `${words} ${figures.join(", ")}`).join("; ") || "ok";
}

/** Records a world under the first policy of each pair, predicts the second, and really runs it. */
function* verdictsOn({ name, world, pairs, policies, aim, receiptOf = (receipt) => receipt }) {
  const isSelected = ({ runtime }) => runtime !== "outside";
  const runUnder = once((policy) => runTraffic(world, policies[policy]));
  const windowUnder = once((policy) => windowOver(runUnder(policy).receipts.map(receiptOf), { isSelected }));
  for (const [from, to] of pairs) {
    const reply = simulate(windowUnder(from), policies[to]);
    const { receipts, truth: whole } = runUnder(to);
    const truth = receipts.every(isSelected) ? whole : truthAmong(receipts.filter(isSelected));
    const shortcut = failedByIndependentDraws(windowUnder(from), policies[to]);
    const rate = (count) => ((100 * count) / reply.dispatches).toFixed(2);
    const shortcutError = (100 * (shortcut - truth.failed)) / reply.dispatches;
    const verdict = { ...judge(reply, truth, aim), shortcutError, hasLimit: reply.rate_limits.length > 0 };
    printRow([
      name,
      `${from} → ${to}`,
      ...[reply.recorded.failed, truth.failed, reply.simulated.failed].map(rate),
      reply.simulated.failed_interval.map(rate).join("–") + (verdict.covered ? "" : " *"),
      rate(shortcut),
      signed(verdict.errors.attempts),
      signed(verdict.errors.mean_duration),
      signed(verdict.spendError) + (verdict.spendCovered ? "" : " *"),
      wordsFor(verdict),
    ]);
    yield verdict;
  }
}

function truthAmong(receipts) {
  const book = priceBook();
  const attempts = receipts.flatMap((receipt) => receipt.attempts);
  return truthOf(
    receipts,
    sum(attempts, (attempt) => knownSpendUsd(book, attempt, Date.parse(attempt.started_at))),
  );
}

const VERDICTS = {
  outages(name) {
    const world = worldOf(OUTAGES[name], { seed, dispatches: sizeOf("outages") });
    return [
      ...verdictsOn({ ...OUTAGES[name], name, world, pairs: pairsFor(name), policies: POLICIES, aim: AIMS.outages }),
    ];
  },
  limits: (name) =>
    Object.entries(traffics).flatMap(([kind, traffic]) => {
      const { world, pace } = limitedWorld(name, traffic, { seed, dispatches: sizeOf("limits") });
      const policies = { ...POLICIES, pace: { ...POLICIES.hasty, pace, deadline_ms: 30_000 } };
      const pairs = ["no retries", "8 quick retries", "6 patient retries", "pace"].map((to) => ["hasty", to]);
      return [...verdictsOn({ name: `${name}, ${kind}`, world, pairs, policies, aim: AIMS.limits })];
    }),
};

function targetsOf(group, verdicts) {
  const aim = AIMS[group];
  const judged = (figure) => verdicts.filter(({ excused }) => !excused.includes(figure));
  const largest = (errors) => Math.max(0, ...errors.map(Math.abs));
  const worst = (figure) => largest(judged(figure).map(({ errors }) => errors[figure]));
  const missing = (figure) => verdicts.filter(({ misses }) => misses.includes(figure)).length;
  const tally = (figure) => `${missing(figure)} of ${judged(figure).length} miss`;
  const unsupported = verdicts.filter(({ excused }) => excused.length > 0);
  const uncovered = unsupported.filter((verdict) => verdict.uncovered.length > 0);
  const worstShortcut = largest(judged("failed").map(({ shortcutError }) => shortcutError));
  const shareThat = (isMet) => verdicts.filter(isMet).length / verdicts.length;
  const coverages = [
    ...INTERVALS.map((figure) => [figure, shareThat(({ held }) => held.includes(figure))]),
    ["spend", shareThat(({ spendCovered }) => spendCovered)],
  ];
  const width = median(verdicts.map((verdict) => verdict.width));
  const mistaken = verdicts.filter(({ hasLimit }) => hasLimit).length;
  const within = (figure, share) => [
    missing(figure) === 0,
    `${figure} within ${100 * share}%: ${tally(figure)}, worst ${signed(worst(figure))}`,
  ];
  return [
    [
      missing("failed") === 0,
      `failure rate within ${aim.points} points or a tenth of the change: ${tally("failed")}, ` +
        `worst ${worst("failed").toFixed(2)} points (independent draws: ${worstShortcut.toFixed(2)})`,
    ],
    within("attempts", aim.attempts),
    within("mean_duration", aim.duration),
    [
      7 * unsupported.length <= verdicts.length,
      `at most one pair in seven is unsupported: ${unsupported.length} of ${verdicts.length}`,
    ],
    [
      uncovered.length === 0,
      `figures that the reply calls unsupported hold the truth: ${uncovered.length} of ${unsupported.length} pairs miss`,
    ],
    [
      coverages.every(([, share]) => share >= 0.8),
      `each interval holds the truth in at least 80% of pairs (* marks misses): ${coverages.map(([figure, share]) => `${figure} ${(100 * share).toFixed(0)}%`).join(", ")}`,
    ],
    [
      width < 2 * aim.points,
      `the median width of the failure rate's is under ${2 * aim.points} points: ${width.toFixed(2)}`,
    ],
    ...(group === "outages" ? [[mistaken === 0, `none is taken for a rate limit: ${mistaken} pairs are`]] : []),
  ];
}

console.log(`Seed ${seed}. Failure rates are in percent.\n`);
const heads = ["Provider", "Policies", "Recorded", "True", "Predicted", "90% interval", "Independent draws"];
printRow([...heads, "Attempts", "Mean duration", "Spend", "Verdict"]);
printRow(Array(heads.length + 4).fill("---"));
const results = Object.entries(GROUPS)
  .map(([group, members]) => [group, names.filter((name) => members.includes(name)).flatMap(VERDICTS[group])])
  .filter(([, verdicts]) => verdicts.length > 0);

for (const [group, verdicts] of results) {
  console.log(`\nProviders with ${group}, ${sizeOf(group)} dispatches each`);
  for (const [isMet, text] of targetsOf(group, verdicts)) {
    console.log(`${isMet ? "holds" : "FAILS"}  ${text}`);
    if (!isMet) process.exitCode = 1;
  }
}
