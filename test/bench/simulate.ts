import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { median } from "@/lib/analysis/simulator/numbers";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { REPLAY_LIMIT } from "@/lib/server/simulator/extent";
import { SCENARIOS, worldOf } from "../analysis/synthetic/scenarios";
import { startProduct } from "../support/product";
import { HASTY, POLICIES } from "./pairs";

const [SMALL, LARGE] = [10_000, 100_000];
const PAST_THE_LIMIT = REPLAY_LIMIT.dispatches + 5000;
const BATCH = 2500;

const env = process.env.DATABASE_URL ? { DATABASE_URL: process.env.DATABASE_URL } : {};
const product = await startProduct({ env });
const run = Date.now().toString(36);

async function post(path, project, body) {
  const startedAt = performance.now();
  const url = `${product.url}/api/v1/${path}?project=bench-${run}-${project}`;
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(`${path}: ${response.status} ${reply.detail}`);
  return { reply, ms: performance.now() - startedAt };
}

async function ingest(project, receipts) {
  for (let from = 0; from < receipts.length; from += BATCH)
    await post("ingest", project, receipts.slice(from, from + BATCH));
}

const simulate = (project, policy) => post("simulate", project, { policy: POLICIES[policy] });

/** The resident size of the server's largest simulator process, or 0 before there is one. */
async function simulatorMegabytes() {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "ppid=,rss=,args="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/));
  const own = rows.filter(
    ([parent, , ...args]) => Number(parent) === product.child.pid && /simulator\.child/.test(args.join(" ")),
  );
  return Math.max(0, ...own.map(([, kilobytes]) => Number(kilobytes) / 1024));
}

/** Probes again and again until the work is done, and returns what the probe gave. */
async function during(work, probe) {
  let busy = true;
  const done = work.finally(() => {
    busy = false;
  });
  done.catch(() => {});
  const readings = [];
  while (busy) {
    readings.push(await probe());
    await sleep(250);
  }
  await done;
  return readings;
}

let probes = 0;
async function ingestMs() {
  return (await post("ingest", "meanwhile", { id: `probe-${probes++}`, attempts: [{ settlement: "ok" }] })).ms;
}

async function firstAndSecond(project) {
  const first = await simulate(project, "6 patient retries");
  const second = await simulate(project, "2 retries from 15 s");
  return { first: first.ms, second: second.ms, sampling: first.reply.sampling };
}

const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

try {
  const { receipts } = runTraffic(worldOf(SCENARIOS.mixture, { seed: 1, dispatches: PAST_THE_LIMIT }), HASTY);
  console.log(`Posting synthetic dispatches to ${env.DATABASE_URL ? "PostgreSQL" : "the embedded database"}...`);
  await ingest("small", receipts.slice(0, SMALL));
  await ingest("large", receipts.slice(0, LARGE));

  // Otherwise the small window would pay for starting its project's process, and flatter the ratio.
  const filter = { to: new Date(receipts[BATCH].started_at).toISOString() };
  for (const project of ["small", "large"])
    await post("simulate", project, { policy: POLICIES["6 patient retries"], filter });
  const probe = async () => ({ ms: await ingestMs(), megabytes: await simulatorMegabytes() });
  const idle = await during(sleep(3000), probe);
  const [smallWork, measure] = [firstAndSecond("small"), (work) => during(work, probe)];
  await measure(smallWork);
  const largeWork = firstAndSecond("large");
  const busy = await measure(largeWork);
  const [small, large] = [await smallWork, await largeWork];

  await ingest("large", receipts.slice(LARGE));
  const { reply: sampled } = await simulate("large", "6 patient retries");

  const peak = Math.max(...busy.map(({ megabytes }) => megabytes));
  const [idleMs, busyMs] = [idle, busy].map((readings) => readings.map(({ ms }) => ms));
  const slowest = Math.max(...busyMs);
  const speedUp = ({ first, second }) => `${(first / second).toFixed(1)}x (${seconds(first)}, then ${seconds(second)})`;
  const lines = [
    [
      large.first <= 12 * small.first,
      `ten times the dispatches cost at most 12 times the time: ${(large.first / small.first).toFixed(1)}x`,
    ],
    [
      large.first <= 5 * large.second,
      `the first policy takes at most 5 times a later one: ${speedUp(large)} at ${LARGE}; ${speedUp(small)} at ${SMALL}`,
    ],
    [
      peak > 0 && peak <= 500 && large.sampling === null,
      `${LARGE} fit in 500 MB, unsampled: the simulator's process peaked at ${peak.toFixed(0)} MB`,
    ],
    [
      slowest < large.first / 10,
      `ingest keeps answering: ${busyMs.length} posts meanwhile, median ${median(busyMs).toFixed(0)} ms, ` +
        `slowest ${slowest.toFixed(0)} ms (median when idle: ${median(idleMs).toFixed(0)} ms)`,
    ],
    [
      sampled.sampling !== null && sampled.warnings.some((warning) => warning.includes("sample")),
      `past ${REPLAY_LIMIT.dispatches} it samples, and says so: ${sampled.sampling?.sampled} of ${sampled.dispatches}`,
    ],
  ];
  for (const [holds, text] of lines) console.log(`${holds ? "holds" : "FAILS"}  ${text}`);
  process.exitCode = lines.every(([holds]) => holds) ? 0 : 1;
} finally {
  await product.stop();
}
