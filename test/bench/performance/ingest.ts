import { murmurLines, otlpSpans } from "./formats";
import { BATCH, CLIENTS, lineBodies, load, post, spanBodies } from "./load";
import { median, medians, rounded } from "./printer";
import { empty, rawLoadSeconds, seconds } from "./raw-load";
import { randomFrom, traffic } from "./traffic";

/** A round sends this share of the large size, at the same density in time. */
const SAMPLE_SHARE = 1 / 25;
const LARGEST_SAMPLE = 40_000;
const NEIGHBOURS = 9;
/** With their events, these stay within the limits of 100,000 records and 64 MiB. */
const LARGEST_REQUEST = 99_000;

function sample({ dispatches, fromMs, toMs }, seed, isSpread = false) {
  const count = Math.min(LARGEST_SAMPLE, Math.ceil(SAMPLE_SHARE * dispatches));
  const spanMs = (toMs - fromMs) * (isSpread ? 1 : count / dispatches);
  return [...traffic({ dispatches: count, fromMs: toMs - spanMs, toMs, seed })];
}

/** As a new project, since the server keeps a count of what each has been sent. */
async function loadIntoEmpty(site, bodies, project) {
  await empty(site);
  return load(site, bodies, project);
}

/** Each format into empty tables. `size` is the large one. */
export async function measureFormats(site, size, print) {
  const records = sample(size, 100);
  const bodies = {
    receipts: [...lineBodies(records)],
    shuffled: [...lineBodies(shuffled(sample(size, 101, true)))],
    murmur: [...lineBodies(murmurLines(records, 102))],
    otlp: [...spanBodies(otlpSpans(records, 103))],
  };
  for (const [name, all] of Object.entries(bodies)) await load(site, all.slice(0, 10), `warm-${name}`);

  const rates = await medians(async (round) => ({
    receipts: await loadIntoEmpty(site, bodies.receipts, `receipts-${round}`),
    raw: records.length / (await rawLoadSeconds(site)),
    shuffled: await loadIntoEmpty(site, bodies.shuffled, `shuffled-${round}`),
    murmur: await loadIntoEmpty(site, bodies.murmur, `murmur-${round}`),
    otlp: await loadIntoEmpty(site, bodies.otlp, `otlp-${round}`),
  }));

  const raw = site.client ? "COPY" : "INSERT … SELECT";
  const againstReceipts = (value) => ({ value, baseline: rates.receipts, unit: "/s" });
  print.heading(`Ingest in batches of ${BATCH} from ${CLIENTS} clients`);
  print.compare(`Receipts, against a raw ${raw}`, {
    value: rates.receipts,
    baseline: rates.raw,
    unit: "/s",
    atLeast: site.client ? 0.4 : undefined,
  });
  print.compare("Receipts shuffled over 30 days, against in order", againstReceipts(rates.shuffled));
  print.compare("Murmur lines, against receipts", { ...againstReceipts(rates.murmur), atLeast: 0.5 });
  print.compare("OTLP spans, against receipts", { ...againstReceipts(rates.otlp), atLeast: 0.5 });
}

function shuffled(records) {
  const random = randomFrom(records.length);
  const keyed = records.map((record) => ({ record, key: random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ record }) => record);
}

/** About the most that a request may hold, for its effect on the server's peak memory. */
export async function measureOneRequest(site, { dispatches, fromMs, toMs }, print) {
  const count = Math.min(LARGEST_REQUEST, Math.round(dispatches / 10));
  const [body] = lineBodies(traffic({ dispatches: count, fromMs, toMs, seed: 400 }), Number.POSITIVE_INFINITY);
  const value = await loadIntoEmpty(site, [body], "one-request");
  print.figure(`One request of ${rounded(body.records)} records, over 30 days`, { value, unit: "/s" });
}

/** One Murmur session, a line to a request, after one as long has warmed that path, lest the 10th be slow. */
export async function measureSingleLines(site, { toMs }, print) {
  const lines = 1000 + NEIGHBOURS;

  async function costsMs(seed) {
    await empty(site);
    const records = traffic({ dispatches: lines, fromMs: toMs - 3_600_000, toMs, seed });
    const oneSession = Array.from(records, (record) => ({ ...record, session_id: "one" }));
    const costs = [];
    for (const body of [...lineBodies(murmurLines(oneSession, seed), 1)].slice(0, lines)) {
      costs.push(1000 * (await seconds(() => post(site, body, `lines-${seed}`))));
    }
    return costs;
  }

  await costsMs(200);
  const costs = await costsMs(201);
  const around = (place) => median(costs.slice(place - 1 - NEIGHBOURS, place + NEIGHBOURS));
  const figures = { value: around(1000), baseline: around(10), unit: "ms", atMost: 2 };
  print.compare("The 1,000th single line of a session, against the 10th", figures);
}

/** The same requests into the large database and into an empty one. It adds to the large one. */
export async function measureGrowth(large, emptySite, print) {
  const bodiesOf = (seed) => [...lineBodies(sample(large, seed))];
  await load(emptySite, bodiesOf(300), "warm");
  const rates = await medians(async (round) => {
    const bodies = bodiesOf(300 + round);
    return { value: await load(large, bodies), baseline: await loadIntoEmpty(emptySite, bodies, `empty-${round}`) };
  });
  print.heading("Ingest as the tables grow");
  print.compare(`Receipts into ${rounded(large.dispatches)}, against into none`, {
    ...rates,
    unit: "/s",
    atLeast: 0.7,
  });
}

/** Receipts a second into the large database, as the machine is now. It adds to it. */
export function topRateOf(large, seed = 500) {
  return load(large, [...lineBodies(sample(large, seed))]);
}

export async function measureDisk(site, print) {
  async function figure(label, size, tables) {
    const [{ bytes }] = await site.query(`select ${tables.map((name) => `${size}('${name}')`).join("+")} as bytes`);
    print.figure(`On disk for each dispatch: ${label}`, { value: Number(bytes) / site.dispatches, unit: "B" });
  }
  const ledger = ["dispatches", "attempts", "events"];
  await figure("rows", "pg_table_size", ledger);
  await figure("indexes", "pg_indexes_size", ledger);
  await figure("rollups", "pg_total_relation_size", ["rollups"]);
  await figure("summaries", "pg_total_relation_size", ["summaries"]);
}
