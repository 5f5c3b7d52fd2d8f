import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { lineBodies, perSecond, post, sendAll } from "./load";
import { median, medians } from "./printer";
import { seconds } from "./raw-load";
import { traffic } from "./traffic";

const SENDERS = 32;
const RECEIPTS = 8000;
const WRITERS = 100;

/** A receipt to a request, from the last hour. */
export function singles(seed, dispatches = RECEIPTS) {
  return [...lineBodies(traffic({ dispatches, fromMs: Date.now() - 3_600_000, toMs: Date.now(), seed }), 1)];
}

/** The rollups keep up meanwhile, but for the last few receipts, which are left to gather for some seconds. */
export async function singlesRate(server, seed, project, senders = SENDERS) {
  const bodies = singles(seed);
  const began = performance.now();
  return perSecond(await sendAll(server, bodies, project, senders), began);
}

export async function measureSingles(site, print) {
  const env = { ...process.env, DATABASE_URL: site.databaseUrl };
  const child = site.databaseUrl && fork(join(import.meta.dirname, "bare-server.ts"), { env });
  const bare = child && { url: (await once(child, "message"))[0] };
  const round = async (seed) => ({
    value: await singlesRate(site, seed, "singles"),
    baseline: bare && (await singlesRate(bare, seed, "singles")),
  });
  await round(600);
  const rates = await medians((number) => round(600 + number));

  const alone = async (server) => {
    const times = [];
    for (const body of singles(610, 200)) times.push(1000 * (await seconds(() => post(server, body, "singles"))));
    return median(times);
  };
  print.heading("A receipt to a request");
  const label = `From ${SENDERS} senders`;
  if (!bare) return print.figure(label, { ...rates, unit: "/s" });
  print.compare(`${label}, against a bare server's one INSERT`, { ...rates, unit: "/s", atLeast: 0.333 });
  print.compare("A lone request, against the same", {
    value: await alone(site),
    baseline: await alone(bare),
    unit: "ms",
  });
  child.disconnect();
}

/** How long a summary of all that the site holds takes, while single receipts come as fast as they are taken. */
export async function measureSummaryUnderWriters(site, print) {
  const summaryMs = async () => 1000 * (await seconds(async () => (await fetch(`${site.url}/api/v1/summary`)).json()));
  const idle = [];
  while (idle.length < 15) idle.push(await summaryMs());

  const busy = [];
  let rate;
  const writing = singlesRate(site, 620, "default", WRITERS).then(
    (reached) => {
      rate = reached;
    },
    (error) => {
      rate = error;
    },
  );
  while (rate === undefined) busy.push(await summaryMs());
  await writing;
  if (rate instanceof Error) throw rate;
  print.compare(`A summary under ${WRITERS} writers, against idle`, {
    value: median(busy),
    baseline: median(idle),
    unit: "ms",
  });
  print.figure("The writers' rate meanwhile", { value: rate, unit: "/s" });
}
