import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { post, useRig } from "./rig";
import { clientOf } from "./servers";

const rig = useRig();
const LEG = { provider: "acme", model: "a" };
const times = (count, work) => Promise.allSettled(Array.from({ length: count }, work));

it("spaces a leg's attempts evenly, and records the hold as waiting", async () => {
  const [starts, began] = [[], performance.now()];
  await times(4, () =>
    rig.legwork.run({ pace: { requests_per_minute: 600 } }, LEG, () => starts.push(performance.now())),
  );
  expect(starts[3] - began).toBeGreaterThanOrEqual(295);
  const last = (await rig.receipts()).at(-1);
  expect(last.attempts[0].paced_ms).toBeGreaterThanOrEqual(145);
  expect(last.attempts[0].started_at - last.started_at).toBe(last.attempts[0].paced_ms);
});

it("keeps to a number at once on each leg, and frees the place of an attempt that failed", async () => {
  const running = { a: 0, b: 0 };
  let most = 0;
  async function call({ model }) {
    most = Math.max(most, ++running[model]);
    await sleep(10);
    running[model] -= 1;
    if (model === "a") throw Object.assign(new Error("busy"), { status: 503 });
  }
  const policy = { max_retries: 0, pace: { concurrent: 2 }, ladder: [{ provider: "acme", model: "b" }] };
  const results = await times(8, () => rig.legwork.run(policy, LEG, call));
  expect([most, new Set(results.map(({ status }) => status))]).toEqual([2, new Set(["fulfilled"])]);
});

it("learns how many tokens a request takes before it lets a second start", async () => {
  const starts = [];
  const call = () => starts.push(performance.now()) && { usage: { input_tokens: 60, output_tokens: 40 } };
  // 100 tokens at 60,000 a minute take 100 ms.
  await times(3, () => rig.legwork.run({ pace: { tokens_per_minute: 60_000 } }, LEG, call));
  expect(starts[2] - starts[0]).toBeGreaterThanOrEqual(195);
});

it("stops at the deadline, or at a cancel, without making a held attempt", async () => {
  const [policy, cancel] = [{ pace: { requests_per_minute: 1 } }, new AbortController()];
  let calls = 0;
  const run = (more, signal) => rig.legwork.run({ ...policy, ...more }, { ...LEG, signal }, () => ++calls);
  const [first, cancelled, late] = [run({}), run({}, cancel.signal).catch(() => "cancelled"), run({ deadline_ms: 30 })];
  await expect(late).rejects.toMatchObject({ stop: "deadline" });
  cancel.abort();
  expect([await first, await cancelled, calls]).toEqual([1, "cancelled", 1]);
  expect((await rig.receipts()).map(({ stop, attempts }) => [stop, attempts.length])).toEqual([
    [undefined, 1],
    ["deadline", 0],
    ["cancelled", 0],
  ]);
});

it.each([
  [
    "openai",
    { "x-ratelimit-limit-requests": "500", "x-ratelimit-limit-tokens": "30000" },
    { requests_per_minute: 500, tokens_per_minute: 30_000 },
  ],
  ["anthropic", { "anthropic-ratelimit-requests-limit": "50" }, { requests_per_minute: 50 }],
  ["groq", { "x-ratelimit-limit-requests": "14400", "x-ratelimit-limit-tokens": "6000" }, { tokens_per_minute: 6000 }],
  ["azure", { "x-ratelimit-limit-requests": "-1" }, undefined],
])("records the limits for a minute that %s states", async (provider, headers, limits) => {
  const legwork = clientOf(rig.inbox.url, {
    provider: () => provider,
    fetch: async () => Response.json({}, { headers }),
  });
  await (await legwork.fetch("http://127.0.0.1/v1/chat/completions", post({ model: "a" }))).text();
  await legwork.flush();
  expect(rig.inbox.records()[0].attempts[0].rate_limit).toEqual(limits);
});
