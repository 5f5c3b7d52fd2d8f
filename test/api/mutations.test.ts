import fc from "fast-check";
import { expect, it } from "vitest";
import { spansIn } from "@/lib/sources/otlp/envelope";
import { onEachDatabase } from "../support/api";
import { capture, oneByOne } from "../support/captures";
import {
  jsonLines,
  linesOf,
  MURMUR_TRACE,
  RODER_EVENTS,
  receipt,
  VAKYARTHA_LEDGER,
  XENO_REQUESTS,
} from "../support/samples";

const FULL_RECEIPT = receipt("d", {
  tags: { env: "prod" },
  stop: "max_retries",
  deadline_at: "2026-08-20T09:01:00Z",
  policy: { preset: "xeno", max_retries: 1, backoff: { jitter: [0.5, 1] }, ladder: [{ provider: "a", model: "b" }] },
  attempts: [
    { ordinal: 0, settlement: "failed", status: 429, latency_ms: 1, delay_ms: 2, retry_after_ms: 3, reserved_usd: 1 },
    {
      ordinal: 1,
      settlement: "unknown",
      started_at: 0,
      cost_usd: "1",
      usage: { prompt_tokens: 9, completion_tokens: 1 },
    },
  ],
});
const EVENT = { event: "channel_ended", id: "e", at: 0, party: "network", redial_ms: 1000, tags: { a: "b" } };
const RECORDS = [
  ...linesOf(MURMUR_TRACE + VAKYARTHA_LEDGER + RODER_EVENTS + XENO_REQUESTS).map((line) => JSON.parse(line)),
  ...oneByOne(capture("openinference-latest-undici-headers").request).slice(0, 30),
  ...Array(20).fill(FULL_RECEIPT),
  ...Array(5).fill(EVENT),
];

const awkward = fc.oneof(
  fc.constantFrom(null, "", "\u0000", "\ud800", "x".repeat(5000), "constructor", "1e400", [], {}, { "\u0000": 1 }),
  fc.constantFrom(-1, 0, 0.5, 5e-324, 1000, 2 ** 31, 1e12, 2e14, 2 ** 53, 1e308),
  fc.jsonValue({ maxDepth: 2 }),
);

function pathsIn(value, path = []) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])]);
}

const mutated = fc.tuple(fc.constantFrom(...RECORDS), fc.nat(), awkward).map(([original, pick, value]) => {
  const record = structuredClone(original);
  const paths = pathsIn(record);
  const path = paths[pick % paths.length];
  path.slice(0, -1).reduce((parent, key) => parent[key], record)[path.at(-1)] = value;
  return record;
});

/** A mutation can empty an export, add to it, or break it, and then it counts as one record. */
function spanCount(request) {
  try {
    return spansIn(request).length;
  } catch {
    return 1;
  }
}

onEachDatabase((api) => {
  it("accounts for every record, and can read back what it took, whatever one field holds", async () => {
    const property = fc.asyncProperty(fc.array(mutated, { minLength: 80, maxLength: 80 }), async (records) => {
      const project = api.inNewProject();
      const named = records.map((record, index) => (record.id === "d" ? { ...record, id: `d${index}` } : record));
      const reply = await project.ingest(jsonLines(named));
      const sent = named.reduce((sum, record) => sum + ("resourceSpans" in record ? spanCount(record) : 1), 0);
      expect(reply.accepted + reply.duplicates + reply.skipped + reply.rejected).toBe(sent);
      expect(await project.dispatches()).toHaveLength((await project.summary()).dispatches);
    });
    await fc.assert(property, { seed: 1, numRuns: 25, endOnFailure: true });
  });
});
