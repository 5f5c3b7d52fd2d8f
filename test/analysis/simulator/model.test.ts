import { describe, expect, it, vi } from "vitest";
import { expectedMoves, GAP_COUNT, gapIndex, transitionsOf } from "@/lib/analysis/simulator/health/chain";
import { downStates } from "@/lib/analysis/simulator/health/diagnostics";
import { fit } from "@/lib/analysis/simulator/health/fit";
import { observe } from "@/lib/analysis/simulator/health/observations";
import { randomFrom } from "@/lib/analysis/simulator/random";
import { simulate } from "@/lib/analysis/simulator/simulate";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { FOREIGN } from "../../bench/foreign-scenarios";
import { failedByIndependentDraws } from "../../bench/independent-draws";
import { POLICIES } from "../../bench/pairs";
import { REQUEST_BOUND } from "../../bench/request-scenarios";
import { SCENARIOS, worldOf } from "../synthetic/scenarios";
import { at, B, exhausted, healthy, ok, PLAIN, refused } from "./receipts";
import { windowOver } from "./windows";

vi.setConfig({ testTimeout: 60_000 });

describe("a chain of two states", () => {
  const [falls, recovers] = [1e-5, 4e-5];
  const table = transitionsOf([
    [0, falls],
    [recovers, 0],
  ]);

  it.each([0, 7, 1024, 49_152, 2 ** 30])("moves across %i ms as the closed form says", (ms) => {
    const down = 0.2 * (1 - Math.exp(-(falls + recovers) * ms));
    expect(table[gapIndex(ms) * 4 + 1]).toBeCloseTo(down, 4);
  });

  it("accounts for every millisecond of a gap, and for one more fall than recoveries where it ends down", () => {
    const crossings = new Float64Array(GAP_COUNT * 4);
    crossings[gapIndex(49_152) * 4 + 1] = 1;
    const moves = expectedMoves(table, crossings, 2);
    expect(moves.flat().reduce((sum, ms) => sum + ms)).toBeCloseTo(49_152, 3);
    expect(moves[0][1] - moves[1][0]).toBeCloseTo(1, 6);
  });
});

describe("beyond the record", () => {
  const failing = (from, to) => Array.from({ length: to - from }, (_, n) => at(from + n, exhausted()));
  const outage = [...healthy(0, 100), ...failing(100, 157), ...healthy(161, 400)];
  const failedUnder = (receipts, keys) => simulate(windowOver(receipts), { ...PLAIN, ...keys }).simulated.failed;

  it("retries within an outage fail, and those that outlast it succeed", () => {
    const every = (initial_ms) => ({ max_retries: 2, backoff: { initial_ms, factor: 1, jitter: [1, 1] } });
    expect(failedUnder(outage, every(10))).toBeCloseTo(57, 0);
    // The outage ends at about 160 s, so a last attempt 30.2 s later saves those that began from 130 s on.
    expect(Math.abs(failedUnder(outage, every(15_000)) - 30)).toBeLessThan(2);
    expect(failedUnder(outage, every(60_000))).toBeLessThan(1);
  });

  it("a record too long to choose a model on in whole keeps its one outage", () => {
    const { model } = windowOver(outage);
    const [{ legs, dispatches }, COPIES] = [model.recording, 25_000];
    const [first] = dispatches;
    const later = Array.from({ length: COPIES }, (_, n) => {
      const atMs = first.atMs + (400 + n) * 1000;
      return { ...first, atMs, attempts: [{ ...first.attempts[0], atMs }] };
    });
    const observations = observe([...dispatches, ...later], legs[0]);
    expect(observations.excerpt.visits).toBeLessThanOrEqual(20_000);
    expect(observations.excerpt.streaks).toHaveLength(57);

    const sample = fit(observations, randomFrom(1)).samples.at(-1);
    const down = downStates(sample);
    expect(sample.path).toHaveLength(COPIES + 100 + 3 * 57 + 239);
    expect(sample.path.filter((state) => down[state]).length).toBeCloseTo(3 * 57, -1);
  });

  it("requests that keep failing while their neighbours succeed are not rescued", () => {
    // With a 503, failing just the calls that come between evenly spaced ones is what a rate limit would do.
    const attempts = exhausted((fields) => refused(502, fields));
    const alwaysFailing = Array.from({ length: 20 }, (_, n) => at(10 + 20 * n + 0.5, attempts));
    const { simulated, warnings } = simulate(windowOver([...healthy(0, 600), ...alwaysFailing]), { max_retries: 6 });
    expect(simulated.failed).toBeGreaterThan(19);
    expect(warnings).toContainEqual(expect.stringContaining("taken to fail for good"));
    expect(simulated.failed_interval[0]).toBe(0);
  });

  it("a record made under a breaker says that it is blind to how each outage ended", () => {
    const world = worldOf(SCENARIOS["dropped-connections"], { seed: 11, dispatches: 3000 });
    const under = (policy) => simulate(windowOver(runTraffic(world, policy).receipts), POLICIES["6 patient retries"]);
    const [blind, seeing] = [under(POLICIES.vakyartha), under(POLICIES.hasty)];
    const width = ({ simulated }) => simulated.attempts_interval[1] - simulated.attempts_interval[0];
    expect(blind.evidence.unsupported).toBeGreaterThan(100);
    expect(blind.warnings).toContainEqual(expect.stringContaining("behind an open breaker"));
    expect(seeing.evidence.unsupported).toBe(0);
    expect(width(blind)).toBeGreaterThan(2 * width(seeing));
  });

  it("a Retry-After says until when a quiet leg is throttled", () => {
    const policy = { ...PLAIN, max_retries: 0 };
    const receipts = [at(0, [refused(429, { retry_after_ms: 20_000 })], { policy }), ...healthy(100, 200)];
    expect(failedUnder(receipts, { max_retries: 3, retry_after: { mode: "ignore" } })).toBe(1);
    expect(failedUnder(receipts, { max_retries: 1 })).toBeLessThan(0.2);
  });

  it("a fallback that was down in every outage that it saw is down in the others too", () => {
    const cycles = Array.from({ length: 16 }, (_, n) => 200 * n);
    const onB = (second, attempt) => at(second + 0.5, [attempt], B);
    const receipts = cycles.flatMap((from, n) => [
      ...healthy(from, from + 80),
      ...failing(from + 80, from + 100),
      ...healthy(from + 104, from + 200),
      ...[10, 40, 70, 110, 140, 170].map((second) => onB(from + second, ok())),
      ...(n % 2 === 0 ? [onB(from + 85, refused(502)), onB(from + 95, refused(502))] : []),
    ]);
    const window = windowOver(receipts, { isSelected: ({ attempts }) => attempts.length > 1 });
    const { simulated } = simulate(window, { ...PLAIN, max_retries: 0, ladder: [B] });
    expect(simulated.failed).toBeGreaterThan(0.85 * 16 * 20);
  });

  it("failures that were never retried may all follow their requests, and the interval says so", () => {
    const policy = { ...PLAIN, max_retries: 0 };
    const lone = Array.from({ length: 40 }, (_, n) => at(5 + 10 * n + 0.5, [refused(502)], { policy }));
    const { simulated, warnings } = simulate(windowOver([...healthy(0, 500), ...lone]), PLAIN);
    expect(simulated.failed).toBeLessThan(5);
    expect(simulated.failed_interval[1]).toBeGreaterThanOrEqual(40);
    expect(warnings).toContainEqual(expect.stringContaining("hardly ever retried"));
  });
});

describe.each([
  ["outages", "5 quick retries"],
  ["mixture", "6 patient retries"],
  ["dropped-connections", "vakyartha"],
])("on the %s provider, under %s", (name, policyName) => {
  it("the prediction is near what really happens, and independent draws are not", () => {
    const [world, policy] = [worldOf(SCENARIOS[name], { seed: 11, dispatches: 4000 }), POLICIES[policyName]];
    const window = windowOver(runTraffic(world, POLICIES.hasty).receipts);
    const { simulated } = simulate(window, policy);
    const { truth } = runTraffic(world, policy);
    expect(Math.abs(simulated.failed - truth.failed)).toBeLessThan(40);
    expect(Math.abs(simulated.attempts / truth.attempts - 1)).toBeLessThan(0.03);
    expect(Math.abs(simulated.duration_ms.mean / truth.duration_ms.mean - 1)).toBeLessThan(0.1);
    expect(Math.abs(Number(simulated.spend_usd) / truth.spend_usd - 1)).toBeLessThan(0.02);
    expect(truth.failed - failedByIndependentDraws(window, policy)).toBeGreaterThan(40);
  });
});

it.each([
  ["flaky-requests", "hasty", "6 patient retries", 25],
  ["transient-faults", "6 patient retries", "hasty", 15],
  ["long-replies", "hasty", "patient, 5 s timeout", 10],
  ["cron", "hasty", "once more in a minute", 10],
])("on the %s provider, a record under %s predicts the failures under %s within %i", (name, from, to, allowed) => {
  const world = worldOf({ ...REQUEST_BOUND, ...FOREIGN }[name], { seed: 11, dispatches: 3000 });
  const { simulated } = simulate(windowOver(runTraffic(world, POLICIES[from]).receipts), POLICIES[to]);
  expect(Math.abs(simulated.failed - runTraffic(world, POLICIES[to]).truth.failed)).toBeLessThan(allowed);
});
