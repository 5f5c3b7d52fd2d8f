import { parseArgs } from "node:util";
import { median } from "@/lib/simulate/numbers";
import { simulate } from "@/lib/simulate/simulate";
import { runTraffic } from "@/lib/synthetic/run";
import { SCENARIOS, worldOf } from "@/lib/synthetic/scenarios";
import { windowOver } from "../simulate/windows";
import { FOREIGN } from "./foreign-scenarios";
import { HARDER } from "./harder-scenarios";
import { failedByIndependentDraws } from "./independent-draws";
import { judge } from "./judge";
import { POLICIES, pairsFor } from "./pairs";
import { REQUEST_BOUND } from "./request-scenarios";

const ALL = { ...SCENARIOS, ...HARDER, ...REQUEST_BOUND, ...FOREIGN };
const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: "1" }, dispatches: { type: "string", default: "20000" } },
  allowPositionals: true,
});
const [seed, dispatches] = [Number(values.seed), Number(values.dispatches)];
const names = positionals.length > 0 ? positionals : Object.keys(ALL);
const unknown = names.find((name) => !(name in ALL));
if (unknown) throw new Error(`There is no provider "${unknown}". They are: ${Object.keys(ALL).join(", ")}.`);

const rate = (count) => ((100 * count) / dispatches).toFixed(2);
const signed = (share) => `${share < 0 ? "" : "+"}${(100 * share).toFixed(1)}%`;
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

function once(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

function wordsFor({ misses, beyond, unsupported }) {
  if (misses.length > 0) return `MISSES ${misses.join(", ")}`;
  if (!unsupported) return "ok";
  return beyond.length > 0 ? `unsupported; off in ${beyond.join(", ")}` : "unsupported";
}

function* verdictsOn(name) {
  const world = worldOf(ALL[name], { seed, dispatches });
  const runUnder = once((policy) => runTraffic(world, POLICIES[policy]));
  const { receiptOf = (receipt) => receipt } = ALL[name];
  const windowUnder = once((policy) => windowOver(runUnder(policy).receipts.map(receiptOf)));
  for (const [from, to] of pairsFor(name)) {
    const reply = simulate(windowUnder(from), POLICIES[to]);
    const { truth } = runUnder(to);
    const shortcut = failedByIndependentDraws(windowUnder(from), POLICIES[to]);
    const verdict = { ...judge(reply, truth), shortcutError: (100 * (shortcut - truth.failed)) / dispatches };
    printRow([
      name,
      `${from} → ${to}`,
      ...[reply.recorded.failed, truth.failed, reply.simulated.failed].map(rate),
      reply.simulated.failed_interval.map(rate).join("–") + (verdict.covered ? "" : " *"),
      rate(shortcut),
      signed(verdict.attemptsError),
      signed(verdict.durationError),
      signed(verdict.spendError) + (verdict.spendCovered ? "" : " *"),
      wordsFor(verdict),
    ]);
    yield verdict;
  }
}

console.log(`${dispatches} synthetic dispatches for each provider, seed ${seed}. Failure rates are in percent.\n`);
const heads = ["Provider", "Policies", "Recorded", "True", "Predicted", "90% interval", "Independent draws"];
printRow([...heads, "Attempts", "Mean duration", "Spend", "Verdict"]);
printRow(Array(heads.length + 4).fill("---"));
const verdicts = names.flatMap((name) => [...verdictsOn(name)]);

const supported = verdicts.filter((verdict) => !verdict.unsupported);
const worst = (figure) => Math.max(...supported.map((verdict) => Math.abs(verdict[figure])));
const missing = (check) => verdicts.filter((verdict) => verdict.misses.includes(check)).length;
const shareThat = (holds) => verdicts.filter((verdict) => verdict[holds]).length / verdicts.length;
const [coverage, spendCoverage] = [shareThat("covered"), shareThat("spendCovered")];
const width = median(verdicts.map((verdict) => verdict.width));
const lines = [
  [
    missing("failures") === 0,
    `failure rate within 0.5 points or a tenth of the change: ${missing("failures")} of ${supported.length} miss, ` +
      `worst ${worst("error").toFixed(2)} points (independent draws: ${worst("shortcutError").toFixed(2)})`,
  ],
  [
    missing("attempts") === 0,
    `attempts within 3%: ${missing("attempts")} miss, worst ${signed(worst("attemptsError"))}`,
  ],
  [
    missing("duration") === 0,
    `mean duration within 10%: ${missing("duration")} miss, worst ${signed(worst("durationError"))}`,
  ],
  [
    missing("says so and widens") === 0,
    `unsupported pairs say so and hold the truth: ${missing("says so and widens")} of ${verdicts.length - supported.length} miss`,
  ],
  [
    coverage >= 0.8,
    `the interval holds the truth in at least 80% of pairs: ${(100 * coverage).toFixed(0)}% (* marks the others)`,
  ],
  [
    spendCoverage >= 0.8,
    `so does that of spend: ${(100 * spendCoverage).toFixed(0)}%, worst ${signed(worst("spendError"))}`,
  ],
  [width < 1, `the median width of the first is under one point: ${width.toFixed(2)}`],
];
console.log();
for (const [holds, text] of lines) console.log(`${holds ? "holds" : "FAILS"}  ${text}`);
process.exitCode = lines.every(([holds]) => holds) ? 0 : 1;
