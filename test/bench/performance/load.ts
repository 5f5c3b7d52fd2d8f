import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { otlpExport } from "./formats";

export const BATCH = 500;
export const CLIENTS = 4;

const agent = new Agent({ keepAlive: true });

function* batches(records, size) {
  let batch = [];
  for (const record of records) {
    batch.push(record);
    if (batch.length < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** Requests of JSON Lines, each made when it is asked for. Spread them into a list to make them before a clock starts. */
export function* lineBodies(records, size = BATCH) {
  for (const batch of batches(records, size)) {
    const bytes = Buffer.from(batch.map((record) => JSON.stringify(record)).join("\n"));
    yield { path: "/api/v1/ingest", records: batch.length, bytes };
  }
}

export function* spanBodies(spans) {
  for (const batch of batches(spans, BATCH)) {
    yield { path: "/v1/traces", records: batch.length, bytes: Buffer.from(JSON.stringify(otlpExport(batch))) };
  }
}

/** Throws unless every record was taken, so that no figure can come from work that was refused. */
export async function post(site, { path, records, bytes }, project = "default") {
  const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
  const response = await new Promise((resolve, reject) => {
    request(`${site.url}${path}?project=${project}`, options, resolve).on("error", reject).end(bytes);
  });
  const reply = await json(response);
  const taken = path === "/v1/traces" ? !reply.partialSuccess : reply.accepted === records && !reply.warnings.length;
  if (response.statusCode !== 200 || !taken) throw new Error(`${path}: ${JSON.stringify(reply).slice(0, 500)}`);
}

/** Any other request. Gives the reply's text, and throws unless it succeeded. */
export async function send(site, method, path, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(site.url + path, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${response.status} ${text.slice(0, 500)}`);
  return text;
}

/** Sends the bodies as fast as they are taken, and gives how many records that was. */
export async function sendAll(site, bodies, project, clients) {
  const queue = bodies[Symbol.iterator]();
  let records = 0;
  await fromEachClient(async () => {
    for (const body of queue) {
      await post(site, body, project);
      records += body.records;
    }
  }, clients);
  return records;
}

/** The same, and it waits for the rollups. Gives records a second over all of that. */
export async function load(site, bodies, project = "default") {
  const began = performance.now();
  const records = await sendAll(site, bodies, project);
  await site.rollupsCurrent();
  return perSecond(records, began);
}

/** Runs `work` while the bodies are sent at `rate` records a second. Gives its result and the rate that was reached. */
export async function whileLoading(site, bodies, rate, work) {
  const began = performance.now();
  const queue = bodies.values();
  let [scheduled, taken, finished] = [0, 0, false];
  const sending = fromEachClient(async () => {
    for (const body of queue) {
      const dueAt = began + (1000 * scheduled) / rate;
      scheduled += body.records;
      await sleep(Math.max(0, dueAt - performance.now()));
      if (finished) return;
      await post(site, body);
      taken += body.records;
    }
    if (!finished) throw new Error("The traffic ran out before the work beside it was done.");
  });
  const working = work().finally(() => {
    finished = true;
  });
  const [outcome] = await Promise.all([working.then((result) => ({ result, rate: perSecond(taken, began) })), sending]);
  return outcome;
}

export function perSecond(count, began) {
  return (1000 * count) / (performance.now() - began);
}

function fromEachClient(client, clients = CLIENTS) {
  return Promise.all(Array.from({ length: clients }, client));
}
