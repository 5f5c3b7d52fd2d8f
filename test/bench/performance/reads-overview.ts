import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { topRateOf } from "./ingest";
import { LEGS } from "./legs";
import { percentile, rounded } from "./printer";
import { mediansMs, pathOf, screenRange, timed, totalMs } from "./reads-timing";

const ZONES = ["UTC", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu"];
const SELECTIONS = {
  "one leg": { provider: LEGS[0].provider, model: LEGS[0].model },
  "one purpose": { purpose: "execute" },
  "one leg and one purpose": { provider: LEGS[0].provider, model: LEGS[0].model, purpose: "execute" },
};
const WATCH = { seconds: 15, pauseMs: 50 };

const byLeg = (range, filter = {}) => pathOf("breakdown", { ...screenRange(range), ...filter, by: "leg" });

/** The requests that the screen makes for its figures. */
export function overview(range, tz = "UTC", filter = {}) {
  return [
    pathOf("summary", { ...screenRange(range), ...filter }),
    pathOf("summary", { ...screenRange(range, 1), ...filter }),
    pathOf("series", { ...screenRange(range), ...filter, bucket: "day", tz, fill: true }),
    byLeg(range, filter),
  ];
}

function questions(range) {
  const selections = Object.entries(SELECTIONS);
  return [
    ...ZONES.map((tz) => [`Overview, ${tz}`, overview(range, tz)]),
    ...selections.map(([name, filter]) => [`Overview, ${name}`, overview(range, "UTC", filter)]),
    ["Breakdown by leg", [byLeg(range)]],
    ...selections.slice(0, 2).map(([name, filter]) => [`Breakdown by leg, ${name}`, [byLeg(range, filter)]]),
  ];
}

/** Throws unless two replies are the same but for their percentiles, and gives the largest error among those. */
function percentileError(rolled, exact) {
  const taken = (reply, into) =>
    JSON.parse(JSON.stringify(reply), (key, value) =>
      /^p\d\d$/.test(key) && value !== null ? into.push(value) : value,
    );
  const [estimates, truths] = [[], []];
  deepStrictEqual(taken(rolled, estimates), taken(exact, truths));
  return Math.max(0, ...truths.map((truth, index) => Math.abs(estimates[index] - truth) / truth));
}

export async function measureAgainstRows({ large, print, ...range }) {
  // The rows take seconds, so each request is made once. Settling the database has just read all of them.
  const fromRows = new Map();
  const errors = [];
  for (const path of new Set(questions(range).flatMap(([, paths]) => paths))) {
    const exact = await timed(large, `${path}&from_rows=true`);
    fromRows.set(path, exact.ms);
    errors.push(percentileError((await timed(large, path)).body, exact.body));
  }
  print.heading(`30 days of ${rounded(large.dispatches)}, against the same from the rows`);
  for (const [label, paths] of questions(range)) {
    const [largeMs] = await mediansMs(() => totalMs(large, paths));
    const rowsMs = paths.reduce((sum, path) => sum + fromRows.get(path), 0);
    print.compare(label, {
      value: largeMs,
      baseline: rowsMs,
      unit: "ms",
      ratio: rowsMs / largeMs,
      atLeast: large.client ? 20 : undefined,
    });
  }
  print.figure("Worst percentile's error; all else is equal", {
    value: 100 * Math.max(...errors),
    unit: "%",
    atMost: 5,
  });
}

export async function measureOverview({ small, large, print, ...range }) {
  print.heading(`The overview's 30 days at ${rounded(large.dispatches)}, against ${rounded(small.dispatches)}`);
  for (const [label, paths] of questions(range)) {
    const [value, baseline] = await mediansMs(...[large, small].map((site) => () => totalMs(site, paths)));
    print.compare(label, { value, baseline, unit: "ms", atMost: 2 });
  }
}

/** It adds to the large database. */
export async function measureUnderIngest({ large, whileIngesting, print, ...range }) {
  async function p95Ms() {
    const times = [];
    for (
      const endsAt = performance.now() + 1000 * WATCH.seconds;
      performance.now() < endsAt;
      await sleep(WATCH.pauseMs)
    ) {
      times.push(await totalMs(large, overview(range)));
    }
    return percentile(times, 0.95);
  }

  const topRate = await topRateOf(large);
  await large.settle();
  const idleMs = await p95Ms();
  const { result, rate } = await whileIngesting(large, { rate: topRate / 2, maxSeconds: 3 * WATCH.seconds }, p95Ms);
  await large.rollupsCurrent();
  print.heading("While receipts arrive at half the top rate");
  print.compare("The overview's p95, against idle", { value: result, baseline: idleMs, unit: "ms" });
  print.compare("The rate that was reached, against the top rate", { value: rate, baseline: topRate, unit: "/s" });
}
