import { readFileSync } from "node:fs";
import fc from "fast-check";

export const MURMUR_TRACE = readFileSync("test/fixtures/murmur-trace.jsonl", "utf8");
export const VAKYARTHA_LEDGER = readFileSync("test/fixtures/vakyartha-session.jsonl", "utf8");
export const VAKYARTHA_RECEIPTS = readFileSync("test/fixtures/vakyartha-receipts.json", "utf8");
export const RODER_EVENTS = readFileSync("test/fixtures/roder-events.jsonl", "utf8");
export const XENO_REQUESTS = readFileSync("test/fixtures/xeno-requests.jsonl", "utf8");
export const VAKYARTHA_SESSION = "01a2833a-d280-73bb-9f09-a11f0316909e";

export function linesOf(text) {
  return text.trim().split("\n");
}

export function jsonLines(records) {
  return records.map((record) => JSON.stringify(record)).join("\n");
}

export function shuffled(items, seed) {
  return fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed, numRuns: 1 })[0];
}

/** A receipt with one successful attempt, unless the fields say otherwise. */
export function receipt(id, fields = {}) {
  return {
    id,
    started_at: "2026-08-20T09:00:00Z",
    provider: "acme",
    model: "acme-4",
    attempts: [{ settlement: "ok" }],
    ...fields,
  };
}

/** A receipt whose one attempt has this usage. */
export function using(id, usage, fields = {}) {
  return receipt(id, { attempts: [{ settlement: "ok", usage }], ...fields });
}

/** A Murmur line in turn 0 of one task, `ms` into its session. */
export function murmurLine(eventType, id, ms, fields = {}) {
  const envelope = { event_id: id, session_id: "ses_1", timestamp: 1_797_498_000_000 + ms };
  return { event_type: eventType, ...envelope, task_id: "tsk_1", turn: 0, ...fields };
}
