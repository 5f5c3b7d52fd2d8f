import { describe, expect, it } from "vitest";
import { simulate, whatIf } from "@/lib/analysis/simulator/simulate";
import { rateLimitsOf, withLimits } from "@/lib/analysis/simulator/window";
import { refusal, UNAVAILABLE } from "@/lib/analysis/synthetic/failure-modes";
import { outages } from "@/lib/analysis/synthetic/provider";
import { drawOf, subkey } from "@/lib/analysis/synthetic/random";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { simulateRequestSchema } from "@/lib/contract/schemas/simulate";
import { limitedWorld, TRAFFIC } from "../../bench/limit-scenarios";
import { bucket, fixedWindow, GATEWAY_BUSY, inSeconds, slots } from "../../bench/limiters";
import { HASTY, POLICIES } from "../../bench/pairs";
import { OUTAGES } from "../../e2e/outage";
import { PRIMARY, SCENARIOS, worldOf } from "../synthetic/scenarios";
import { A, at, healthy, ok, PLAIN } from "./receipts";
import { figuresIn, START, windowOver } from "./windows";

const DISPATCHES = 1000;
const batches = (name) => limitedWorld(name, TRAFFIC.batches, { seed: 1, dispatches: DISPATCHES }).world;

function behind(limiter, world = batches("silent-bucket")) {
  return { ...world, providers: [{ ...world.providers[0], limiter }] };
}

const recordOf = (world, options) => windowOver(runTraffic(world, HASTY).receipts, options);

/** Within a point and a half of the dispatches. */
function expectAsRun(window, world, policy) {
  const { simulated } = simulate(window, policy);
  expect(Math.abs(simulated.failed - runTraffic(world, policy).truth.failed)).toBeLessThan(15);
}

describe("behind a bucket of 20 that refills at 5 a second, and refuses with a bare 503", () => {
  const world = behind(bucket({ perSecond: 5, burst: 20, mode: GATEWAY_BUSY }));
  const window = recordOf(world);

  it("the limit is learnt, and the recorded policy gives back the record", () => {
    const reply = simulate(window, HASTY);
    const [limit] = reply.rate_limits;
    expect(reply.rate_limits).toMatchObject([{ ...PRIMARY, kind: "requests", basis: "inferred", reproduced: true }]);
    expect(limit.per_minute).toBeCloseTo(300, -1);
    expect(limit.burst).toBeCloseTo(20, 0);
    expect(limit.refused).toBe(reply.recorded.attempts - reply.recorded.outcomes.ok);
    expect(Math.max(...limit.load.map(({ demand }) => demand))).toBeGreaterThan(600);
    expect(limit.retries_cannot_help).toBe(true);
    expect(reply.warnings[0]).toContain("stays above its rate limit for longer than this policy waits");
    expect(figuresIn(reply)).toEqual(reply.recorded);
    expect(reply.runs).toBe(1);
  });

  it.each(["no retries", "8 quick retries"])("%s is predicted as it really runs", (name) => {
    expectAsRun(window, world, POLICIES[name]);
  });

  it("a pace under the limit leaves no failures and no refusals", () => {
    const reply = simulate(window, { ...HASTY, pace: { requests_per_minute: 290 } });
    expect(reply.simulated.failed).toBeLessThan(1);
    expect(reply.simulated.attempts).toBeLessThan(1005);
    expect(reply.rate_limits[0].retries_cannot_help).toBe(false);
  });

  it("the reply's own list changes nothing when it is sent back", () => {
    const reply = simulate(window, HASTY);
    expect(simulate(withLimits(window, reply.rate_limits), HASTY)).toEqual(reply);
  });

  it("another limit can be tried, also for one dispatch", () => {
    const given = (per_minute) => withLimits(window, [{ ...PRIMARY, kind: "requests", per_minute, burst: 20 }]);
    expectAsRun(given(600), behind(bucket({ perSecond: 10, burst: 20, mode: GATEWAY_BUSY })), HASTY);
    const refused = window.dispatches.find(({ outcome }) => outcome === "failed");
    expect(whatIf(given(60_000), refused, HASTY).simulated).toMatchObject({ outcome: "ok", attempts: 1 });
  });
});

it.each([
  [{ kind: "concurrency", concurrent: 12 }, slots({ count: 12 })],
  [{ algorithm: "fixed_window", per_minute: 360, burst: 6 }, fixedWindow({ lengthMs: 1000, quota: 6, phaseMs: 317 })],
  [{ kind: "tokens" }, bucket({ perSecond: 9000, burst: 60_000, inTokens: true, retryAfter: inSeconds })],
  [{ refusals_count: true }, bucket({ perSecond: 8, burst: 30, charge: 0.4 })],
])("learns %j", (limit, limiter) => {
  expect(rateLimitsOf(recordOf(behind(limiter)))).toMatchObject([limit]);
});

describe("under a steady load", () => {
  const steady = (name, seed) => limitedWorld(name, TRAFFIC.waves, { seed, dispatches: 2000 }).world;

  it("a limit is found among outages that have its status", () => {
    const [limit] = rateLimitsOf(recordOf(steady("gateway-and-outages", 3)));
    expect(limit).toMatchObject({ algorithm: "bucket", reproduced: true });
    // About 550 more attempts failed in the outages.
    expect(limit.refused).toBeLessThan(300);
  });

  it("a limit that unrecorded traffic shares is noticed", () => {
    expect(rateLimitsOf(recordOf(steady("unrecorded-traffic", 1)))).toMatchObject([{ kind: "requests" }]);
  });

  it("a short queue is found among replies of many lengths", () => {
    const world = behind(bucket({ perSecond: 8, burst: 6, delays: true }));
    const [{ limits }] = recordOf(world).model.limits.values();
    expect(limits[0].rules[0].queuesPast).toBeLessThan(2);
  });
});

it("prices the dispatches that a limit on tokens always refused as the larger ones that they are", () => {
  const world = behind(bucket({ perSecond: 9000, burst: 60_000, inTokens: true, retryAfter: inSeconds }));
  const unlimited = withLimits(recordOf(world), [{ ...PRIMARY, kind: "tokens", per_minute: 1e9, burst: 1e9 }]);
  const { spend_usd: trueUsd } = runTraffic(behind(undefined), HASTY).truth;
  expect(Math.abs(simulate(unlimited, HASTY).simulated.spend_usd / trueUsd - 1)).toBeLessThan(0.04);
});

it("counts the load of dispatches outside the filter, which keep their own policy", () => {
  const world = batches("outside-the-filter");
  const isSelected = ({ runtime }) => runtime !== "outside";
  const { receipts } = runTraffic(world, POLICIES["no retries"]);
  const { simulated } = simulate(recordOf(world, { isSelected }), POLICIES["no retries"]);
  expect(Math.abs(simulated.failed - receipts.filter((each) => isSelected(each) && each.stop).length)).toBeLessThan(10);
});

it.each(["rate-limits", "brownouts"])("leaves %s that do not follow the load to the outage model", (name) => {
  expect(rateLimitsOf(recordOf(worldOf(SCENARIOS[name], { seed: 1, dispatches: 1500 })))).toEqual([]);
});

it("leaves 503s that recur on a schedule under a steady load to the outage model", () => {
  expect(rateLimitsOf(windowOver(OUTAGES))).toEqual([]);
});

it("says that it cannot tell where refusals follow the load in an unknown way, and its interval holds the truth", () => {
  expectUnsupported(batches("load-shedding"), POLICIES["no retries"]);
});

/** A call a second for 1,200 s, and 200 more within two seconds of each of these times. */
function withBurstsAt(seconds, settings) {
  const { providers, arrivals, ...world } = behind(undefined);
  const trickle = Array.from({ length: 1200 }, (_, second) => 1000 * second);
  const bursts = seconds.flatMap((second) => Array.from({ length: 200 }, (_, index) => 1000 * second + 10 * index));
  const times = [...trickle, ...bursts].sort((a, b) => a - b);
  return {
    ...world,
    providers: [{ ...providers[0], ...settings }],
    arrivals: times.map((ms, index) => ({ ...arrivals[index % DISPATCHES], id: `d${index}`, atMs: START + ms })),
  };
}

function expectUnsupported(world, policy) {
  const { unsupported_figures, simulated } = simulate(recordOf(world), policy);
  const { failed } = runTraffic(world, policy).truth;
  expect(unsupported_figures).toContain("failed");
  expect(simulated.failed_interval[0]).toBeLessThanOrEqual(failed);
  expect(simulated.failed_interval[1]).toBeGreaterThanOrEqual(failed);
}

describe("where a minute's quota seldom ran out", () => {
  const limiter = fixedWindow({ lengthMs: 60_000, quota: 170, retryAfter: inSeconds });
  const paced = { ...HASTY, pace: { requests_per_minute: 140 }, deadline_ms: 30_000 };

  it("two bursts are enough to learn it", () => {
    const world = withBurstsAt([301, 745], { limiter });
    const window = recordOf(world);
    expect(rateLimitsOf(window)).toMatchObject([{ per_minute: 170, reproduced: true }]);
    expectAsRun(window, world, paced);
  });

  it("one leaves the figures unsupported, since an outage may have met it by chance", () => {
    expectUnsupported(withBurstsAt([301], { limiter }), paced);
  });
});

it("finds a bucket so large that only the longest bursts empty it", () => {
  const { world } = limitedWorld("tokens-a-minute", TRAFFIC.batches, { seed: 33, dispatches: 10_000 });
  expect(rateLimitsOf(recordOf(world))).toMatchObject([{ refused: expect.closeTo(995, -2) }]);
});

describe("where retries kept a limit that counts refusals shut until the record's end", () => {
  function locking(seed, settings) {
    const { world } = limitedWorld("refusals-count", TRAFFIC.waves, { seed, dispatches: 1500 });
    return behind(bucket({ charge: 1, ...settings }), world);
  }

  it.each([
    ["requests", locking(2, { perSecond: 6.5, burst: 30, floor: -30 })],
    ["tokens", locking(2, { perSecond: 11_500, burst: 50_000, floor: -50_000, inTokens: true })],
  ])("stopping sooner under one on %s is not exact, and its interval holds the truth", (_, world) => {
    const [recorded, sooner] = [HASTY, POLICIES["no retries"]].map((policy) => runTraffic(world, policy).truth.failed);
    expect(sooner).toBeLessThan(recorded / 2);
    expectUnsupported(world, POLICIES["no retries"]);
    expect(simulate(recordOf(world), HASTY)).toMatchObject({
      simulated: { failed_interval: [recorded, recorded] },
      rate_limits: [{ reproduced: false, retries_cannot_help: false }],
    });
  });

  it("a quota that says it is spent is not taken for one", () => {
    const spent = refusal(429, "insufficient_quota: You exceeded your current quota");
    const impairments = [outages([{ fromMs: START + 900_000, toMs: Infinity }], spent)];
    expect(rateLimitsOf(recordOf(withBurstsAt([], { impairments })))).toEqual([]);
  });
});

describe("where a pace holds a last burst until after the record's end", () => {
  const paced = { ...POLICIES["no retries"], pace: { requests_per_minute: 300 } };

  it("the failures are unsupported on a leg that has outages", () => {
    const spells = [100, 330, 520, 790, 1010, 1215].map((second) => START + 1000 * second);
    const impairment = outages(
      spells.map((fromMs) => ({ fromMs, toMs: fromMs + 20_000 })),
      UNAVAILABLE,
    );
    expectUnsupported(withBurstsAt([1198], { impairments: [impairment] }), paced);
  });

  it("they are supported on one that has none", () => {
    expect(simulate(recordOf(withBurstsAt([1198], {})), paced).unsupported_figures).toEqual([]);
  });
});

describe("on a leg that never refused", () => {
  it("a given limit of 30 a minute refuses half of a call a second", () => {
    const window = withLimits(windowOver(healthy(0, 100)), [{ ...A, kind: "requests", per_minute: 30, burst: 1 }]);
    const reply = simulate(window, { ...PLAIN, max_retries: 0 });
    expect(reply.simulated.failed).toBe(50);
    expect(reply.rate_limits).toMatchObject([{ basis: "given", per_minute: 30, refused: 0 }]);
  });

  it("a limit that headers state is listed once half of it is used", () => {
    const stating = (requests_per_minute) =>
      windowOver(healthy(0, 200, {}, ok({ rate_limit: { requests_per_minute } })));
    expect(rateLimitsOf(stating(50))).toMatchObject([{ kind: "requests", per_minute: 50, basis: "reported" }]);
    expect(rateLimitsOf(stating(5000))).toEqual([]);
  });

  it("a pace holds attempts back, and the deadline counts that time", () => {
    const together = [0, 1, 2, 3].map((n) => at(0, [ok()], { id: `d${n}` }));
    const paced = { ...PLAIN, pace: { requests_per_minute: 60 }, deadline_ms: 2800 };
    const window = windowOver([...together, ...healthy(10, 400)]);
    const { simulated } = simulate(window, paced);
    expect(whatIf(window, window.dispatches[2], paced).attempts).toMatchObject([{ offset_ms: 2000, paced_ms: 2000 }]);
    expect(simulated.stops).toEqual({ deadline: 1 });
    expect(simulated.waiting_ms).toBeCloseTo(3000, -3);
  });
});

it.each([
  [{ kind: "requests" }, "per_minute"],
  [{ kind: "concurrency" }, "concurrent"],
  [{ kind: "concurrency", concurrent: 2, burst: 5 }, "burst"],
  [{ kind: "tokens", per_minute: 0 }, "per_minute"],
])("refuses the limit %j at %s", (limit, key) => {
  const { error } = simulateRequestSchema.safeParse({ policy: {}, rate_limits: [{ ...A, ...limit }] });
  expect(error.issues.map(({ path }) => path)).toEqual([["rate_limits", 0, key]]);
});

it("a sample's intervals hold each figure of the whole window about nine times in ten", () => {
  const { receipts } = runTraffic(worldOf(SCENARIOS.independent, { seed: 1, dispatches: 1500 }), HASTY);
  const whole = windowOver(receipts);
  const { failed, attempts, duration_ms, waiting_ms, spend_usd } = simulate(whole, HASTY).recorded;
  const truths = {
    failed,
    attempts,
    mean_duration: duration_ms.mean,
    p95_duration: duration_ms.p95,
    p99_duration: duration_ms.p99,
    waiting: waiting_ms,
    spend: Number(spend_usd),
  };
  const replies = Array.from({ length: 100 }, (_, seed) => {
    const dispatches = whole.dispatches.filter(({ key }) => drawOf(subkey(key, seed)) < 0.3);
    return simulate({ ...whole, dispatches, sampling: { limit: 450, sampled: dispatches.length } }, HASTY).simulated;
  });
  for (const [figure, truth] of Object.entries(truths)) {
    const held = replies
      .map((reply) => reply[`${figure}_interval`])
      .filter(([low, high]) => low <= truth && truth <= high);
    expect(held.length, figure).toBeGreaterThanOrEqual(82);
    // The sample has four dispatches past its p99, so that interval can only be cautious.
    if (figure !== "p99_duration") expect(held.length, figure).toBeLessThan(100);
  }
});
