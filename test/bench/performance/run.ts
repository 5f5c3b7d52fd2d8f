// Measures ingest and reads on the built product, each beside a baseline from the same run. See docs/performance.md.

import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { measureDisk, measureFormats, measureGrowth, measureOneRequest, measureSingleLines } from "./ingest";
import { lineBodies, load, whileLoading } from "./load";
import { printer, rounded } from "./printer";
import { measureExport } from "./reads-export";
import { measureAgainstRows, measureOverview, measureUnderIngest } from "./reads-overview";
import { measureDeepPages, measureScreens } from "./reads-screens";
import { measureRetention } from "./retention";
import { measureSingles, measureSummaryUnderWriters } from "./singles";
import { POSTGRES_SETTINGS, startSite } from "./site";
import { DAY_MS, traffic } from "./traffic";
import { measureWatching } from "./watching";

const LEAST_DISPATCHES = 10_000;
const MEGABYTE = 1e6;

const PARTS = ["singles", "formats", "rows", "screens", "busy", "growth", "retention"];

const { database, dispatches, only, ...kept } = new Command("npm run bench --")
  .addOption(
    new Option("--database <kind>", "where the data goes").choices(["postgres", "embedded"]).default("postgres"),
  )
  .option("--dispatches <n>", "the large size; the small one is a tenth of it", readSize, 1_000_000)
  .addOption(new Option("--only <parts...>", "measure only these").choices(PARTS).default(PARTS))
  .option("--large <url>", "a PostgreSQL database to keep the large size in, which is loaded only if it is empty")
  .option("--small <url>", "the same for the small size")
  .parse()
  .opts();

function readSize(text) {
  const size = Number(text.replaceAll(/[,_]/g, ""));
  if (Number.isInteger(size) && size >= LEAST_DISPATCHES) return size;
  throw new InvalidArgumentError(`Give a whole number of at least ${LEAST_DISPATCHES}.`);
}

const print = printer();
const toMs = Date.now();
const range = { fromMs: toMs - 30 * DAY_MS, toMs };
const wanted = (...parts) => parts.some((part) => only.includes(part));
const sites = [];

async function newSite(url) {
  const site = await startSite(database, url);
  sites.push(site);
  return site;
}

async function loadedSite(size, url) {
  const site = await newSite(url);
  if ((await site.query("select from dispatches limit 1")).length === 0) {
    const rate = await load(site, lineBodies(traffic({ dispatches: size, ...range, seed: 1 })));
    print.figure(`Loading ${rounded(size)} dispatches, made on the way`, { value: rate, unit: "/s" });
  }
  await site.settle();
  return { ...site, ...range, dispatches: size };
}

/** Runs `work` while new receipts arrive at `rate` a second, for `maxSeconds` at most. Gives `{ result, rate }`. */
function whileIngesting(site, { rate, maxSeconds, seed = 2 }, work) {
  const live = { dispatches: Math.ceil(rate * maxSeconds), fromMs: toMs - 3_600_000, toMs, seed };
  return whileLoading(site, [...lineBodies(traffic(live))], rate, work);
}

async function describeRun(site) {
  const [{ server_version }] = await site.query("show server_version");
  const settings = database === "postgres" ? `with ${POSTGRES_SETTINGS.join(" and ")}` : "embedded";
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  print.note(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, load average ${rounded(loadavg()[0])}`,
  );
  print.note(`Node ${process.versions.node}, PostgreSQL ${server_version} ${settings}. The traffic is synthetic.`);
}

async function measureMemory() {
  print.heading("Memory");
  const peaks = await Promise.all(sites.map(async (site) => (await site.memory()).peak / MEGABYTE));
  print.figure("The server's peak over the whole run", { value: Math.max(...peaks), unit: "MB" });
  if (database !== "embedded") return;
  const value = Math.max(...sites.map((site) => site.childMemory())) / MEGABYTE;
  print.figure("The embedded database's process, at the end", { value, unit: "MB" });
}

/** Every figure is taken over HTTP. From `busy` on the parts add rows, and so must stay last. */
async function measureLoaded(emptySite) {
  print.heading("Thirty days of traffic");
  const large = await loadedSite(dispatches, kept.large);
  await measureDisk(large, print);
  const small = wanted("screens", "busy") && (await loadedSite(Math.round(dispatches / 10), kept.small));
  const context = { database, small, large, ...range, whileIngesting, print };
  const parts = {
    rows: [measureAgainstRows, measureExport],
    screens: [measureOverview, measureScreens, measureDeepPages],
    busy: [measureUnderIngest, measureWatching],
    growth: [() => measureGrowth(large, emptySite, print), () => measureSummaryUnderWriters(large, print)],
    retention: [() => measureRetention(large, print)],
  };
  for (const [part, measures] of Object.entries(parts)) {
    for (const each of wanted(part) ? measures : []) await each(context);
  }
}

async function measure() {
  const emptySite = await newSite();
  await describeRun(emptySite);
  if (wanted("singles")) await measureSingles(emptySite, print);
  if (wanted("formats")) {
    await measureFormats(emptySite, { dispatches, ...range }, print);
    await measureSingleLines(emptySite, range, print);
    await measureOneRequest(emptySite, { dispatches, ...range }, print);
  }
  if (wanted("rows", "screens", "busy", "growth", "retention")) await measureLoaded(emptySite);
  await measureMemory();
}

// The servers are in process groups of their own, which a Ctrl-C does not reach.
const stopSites = () => Promise.allSettled(sites.splice(0).map((site) => site.stop()));
const interrupted = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
const finished = measure().then(print.finish);
const allMet = await Promise.race([finished, interrupted.then(() => false)]).finally(stopSites);
process.exit(allMet ? 0 : 1);
