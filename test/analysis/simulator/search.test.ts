import { describe, expect, it } from "vitest";
import { search } from "@/lib/analysis/simulator/search/search";
import { simulate } from "@/lib/analysis/simulator/simulate";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { HASTY } from "../../bench/pairs";
import { arrivals, bucket, LIMITED_LEG, limitedReceipts } from "../../support/limited";
import { MURMUR_TRACE } from "../../support/samples";
import { SCENARIOS, SECONDARY, worldOf } from "../synthetic/scenarios";
import { at, exhausted, healthy } from "./receipts";
import { windowOver } from "./windows";

describe("on a provider with outages", { timeout: 60_000 }, () => {
  const window = windowOver(runTraffic(worldOf(SCENARIOS.outages, { seed: 2, dispatches: 600 }), HASTY).receipts);
  const oneRetried = windowOver([...healthy(0, 200), at(100.5, exhausted())]);

  it("no point of the frontier beats another, and the best is the first within the limits", () => {
    const { frontier, best, recorded } = search(window, {
      limits: { p95_ms: 12_000, p99_ms: null },
      runtime: "murmur",
    });
    const aims = frontier.map(({ failed, p95_ms, p99_ms, spend_usd }) => [failed, p95_ms, p99_ms, Number(spend_usd)]);
    const beaten = aims.filter((a) => aims.some((b) => b !== a && b.every((aim, index) => aim <= a[index])));
    expect(frontier.length).toBeGreaterThan(3);
    expect(beaten).toEqual([]);
    expect(best).toBe(frontier.find((point) => point.within_limits));
    expect(best.p95_ms).toBeLessThanOrEqual(12_000);
    expect(best.failed).toBeLessThan(recorded.failed);
    expect(frontier[0].p95_ms).toBeGreaterThan(12_000);
    expect(simulate(window, best.policy).simulated.failed).toBe(best.failed);
  });

  it.each([
    [
      "murmur",
      ({ max_retries, backoff }) =>
        `  retry:\n    max_retries: ${max_retries}\n    initial_delay_ms: ${backoff.initial_ms}\n`,
    ],
    ["vakyartha", ({ endurance }) => `run_retry_attempts = ${endurance.passes}\n`],
    ["roder", ({ max_retries }) => `[reliability]\nprovider_retry_max_attempts = ${max_retries + 1}\n`],
    ["openai-6", ({ max_retries }) => `new OpenAI({ maxRetries: ${max_retries} })`],
  ])("held to %s, it writes the policy as that runtime's settings", (runtime, textOf) => {
    const { best } = search(oneRetried, { runtime });
    const { policy } = simulate(oneRetried, best.policy);
    expect(policy.preset).toBe(runtime);
    expect(best.configuration.text).toContain(textOf(policy));
  });

  it("held to a client, it varies nothing but the number of retries", () => {
    const keys = search(window, { runtime: "anthropic" }).frontier.flatMap(({ policy }) => Object.keys(policy));
    expect(new Set(keys)).toEqual(new Set(["preset", "max_retries"]));
  });

  it("keeps p99 within three times the record's, unless that is changed or lifted", () => {
    const { best, limits, recorded } = search(window, { runtime: "murmur" });
    expect(limits).toEqual({ p99_ms: Math.ceil(3 * recorded.duration_ms.p99) });
    expect(best.p99_ms).toBeLessThanOrEqual(limits.p99_ms);
    const lifted = search(window, { runtime: "murmur", limits: { p99_ms: null } }).best;
    expect(lifted.p99_ms).toBeGreaterThan(limits.p99_ms);
    expect(lifted.failed).toBeLessThan(best.failed);
  });

  it("says so when nothing is within the limits", () => {
    const { best, warnings } = search(window, { limits: { p95_ms: 1 }, runtime: "xeno" });
    expect(best).toBeNull();
    expect(warnings[0]).toContain("No policy that was tried is within the limits");
  });
});

it("held to a client, it does not count on the recorded fallbacks", { timeout: 60_000 }, () => {
  const world = worldOf(SCENARIOS.outages, { seed: 2, dispatches: 600 });
  const window = windowOver(runTraffic(world, { preset: "openai-6", ladder: [SECONDARY] }).receipts);
  const { best, recorded } = search(window, { runtime: "openai-python" });
  expect(recorded.failed).toBe(0);
  expect(best.policy).toMatchObject({ preset: "openai-python", ladder: [] });
  expect(best.failed).toBeGreaterThan(10);
  expect(best.configuration.assumes).toContain("It has no fallbacks, though the record does.");
});

it("paces a little under a rate limit, whether it is learnt or stated", { timeout: 120_000 }, () => {
  const window = windowOver(limitedReceipts(bucket(120, 2), arrivals({ minutes: 3 })));
  const learnt = search(window, { limits: { p99_ms: 30_000 } });
  expect(learnt.rate_limits).toMatchObject([{ kind: "requests", basis: "inferred" }]);
  expect(learnt.best.failed).toBeLessThan(1);
  expect(learnt.best.label).toBe("2 retries from 0.5 s, paced at 110 requests a minute");

  const rate_limits = [{ ...LIMITED_LEG, kind: "requests", per_minute: 200, burst: 1 }];
  const burst = windowOver(limitedReceipts(() => true, arrivals({ minutes: 1, trickle: 0, batch: 30 })));
  expect(search(burst, { limits: { p99_ms: 30_000 }, rate_limits }).best.policy.pace).toEqual({
    requests_per_minute: 190,
  });
});

it("compares the known part of durations where most are not known, and says so", { timeout: 60_000 }, () => {
  const { best, warnings } = search(windowOver(MURMUR_TRACE), { runtime: "murmur" });
  expect(best.p95_ms).toBeGreaterThan(1000);
  expect(warnings).toContainEqual(expect.stringContaining("only the known latencies and waits"));
});
