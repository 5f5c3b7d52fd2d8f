import { describe, expect, it } from "vitest";
import { BAD_KEY } from "@/lib/analysis/synthetic/failure-modes";
import { persistent } from "@/lib/analysis/synthetic/provider";
import { PRESET_NAMES } from "@/lib/core/retry";
import { geminiBody, PER_DAY, PER_MINUTE, TOO_LARGE } from "../../core/ledger/provider-errors";
import { SCENARIOS, SECONDARY } from "../synthetic/scenarios";
import { ACME, found, impaired, OTHER, ok, receipts, refused, run, START_MS, times } from "./traffic";

const one = (attempts, fields) => receipts(1, { attempts, ...fields });

describe("retrying sooner than Retry-After", () => {
  const rule = "retry_after_ignored";
  const asked = (fields) => refused(429, { ...ACME, retry_after_ms: 30_000, ...fields });

  it("is found in a single receipt", () => {
    expect(found(one([asked({ delay_ms: 2000 }), ok()]))).toMatchObject([
      {
        rule,
        sentence: "1 dispatch retried acme/acme-4 sooner than its Retry-After asked: after 2 s when told to wait 30 s.",
        evidence: { filter: { ...ACME, wait: "too_soon" }, dispatch_ids: ["d-0"] },
      },
    ]);
  });

  it("costs the early retries that failed, and an unreported cost stays unknown", () => {
    const [{ cost }] = found(one([asked({ delay_ms: 2000 }), { settlement: "unknown" }]), rule);
    expect(cost).toMatchObject({ spend: { usd: null }, time: { ms: 2000, basis: "at_least" }, failed_dispatches: 1 });
  });

  it("is found under a policy that ignores the header, and not under one that obeys it", () => {
    expect(found(run(SCENARIOS["rate-limits"], { preset: "roder" }), rule)).toHaveLength(1);
    expect(found(run(SCENARIOS["rate-limits"], { preset: "murmur" }), rule)).toEqual([]);
  });

  it("goes by the attempts' own times where they have them", () => {
    const next = (afterMs) => ok({ started_at: START_MS + afterMs });
    expect(found(one([asked(), next(2100)]), rule)).toHaveLength(1);
    expect(found(one([asked({ delay_ms: 2000 }), next(30_100)]), rule)).toEqual([]);
  });

  it("is not a fallback, an unrecorded wait or a timer that fires early", () => {
    expect(found(one([asked({ delay_ms: 0 }), ok(OTHER)]), rule)).toEqual([]);
    expect(found(one([asked(), ok()]), rule)).toEqual([]);
    expect(found(one([asked({ delay_ms: 29_990 }), ok()]), rule)).toEqual([]);
  });
});

describe("retrying what cannot succeed", () => {
  const rule = "hopeless_retries";

  it.each([
    ["a rejected credential", refused(401)],
    ["an exhausted quota", refused(429, { error: "insufficient_quota" })],
    ["a context overflow", refused(400, { error: "prompt is too long" })],
    ["an invalid request", refused(422)],
    ["an invalid request", refused(undefined, { error: "ValidationException: Malformed input request" })],
    ["a rejected credential", refused(400, { error: "API key not valid. Please pass a valid API key." })],
    ["an exhausted quota", refused(429, { error: JSON.stringify(geminiBody(PER_DAY)) })],
    ["a request too large for a minute's quota", refused(429, { error: TOO_LARGE, retry_after_ms: 400 })],
  ])("is found after %s", (cause, attempt) => {
    const [finding] = found(receipts(2, { attempts: times(3, { ...attempt, delay_ms: 500 }) }), rule);
    expect(finding.sentence).toBe(
      `2 dispatches retried acme/acme-4 after ${cause}, which waiting does not cure: 4 retries in vain.`,
    );
    expect(finding.cost).toMatchObject({ spend: { usd: "0", basis: "exact" }, time: { ms: 2400 } });
  });

  it("is found under a policy that retries every status, and not under one that stops", () => {
    const scenario = impaired(persistent(0.02, BAD_KEY));
    expect(found(run(scenario, { retry_on: { statuses: ["4xx"], never: [] } }), rule)).toHaveLength(1);
    expect(found(run(scenario, { ladder: [SECONDARY] }), rule)).toEqual([]);
  });

  it("is not a token that is renewed between attempts, or a quota per minute", () => {
    const renewed = receipts(5, (index) => ({ attempts: [refused(401), index === 0 ? refused(401) : ok()] }));
    expect(found(renewed, rule)).toEqual([]);
    const perMinute = refused(429, { error: "You exceeded your current quota", retry_after_ms: 5000 });
    expect(found(one(times(3, perMinute)), rule)).toEqual([]);
    expect(found(one(times(3, refused(429, { error: JSON.stringify(geminiBody(PER_MINUTE)) }))), rule)).toEqual([]);
    expect(found(one(times(3, refused(400, { error: "ThrottlingException: Rate exceeded" }))), rule)).toEqual([]);
  });
});

describe("stacked retries", () => {
  const rule = "stacked_retries";
  const failing = (count, fields) => times(count, refused(503, { delay_ms: 1000, ...fields }));

  it("are found in a single receipt, and cost the attempts beyond the policy", () => {
    expect(found(one([...failing(11), ok()], { policy: { max_retries: 3 } }))).toMatchObject([
      {
        rule,
        sentence:
          "1 dispatch made more attempts than the declared policy allows: 12 attempts under a limit of 3 retries a leg.",
        cost: { spend: { usd: "0.0045", basis: "exact" }, time: { ms: 9500, basis: "exact" } },
      },
    ]);
  });

  it("begin with the first attempt over the limit, on each leg", () => {
    const policy = { max_retries: 3 };
    expect(found(one([...failing(4, ACME), ...failing(4, OTHER)], { policy }), rule)).toEqual([]);
    expect(found(one([...failing(1, ACME), ...failing(5, OTHER)], { policy }), rule)).toHaveLength(1);
  });

  it("are judged by a preset that the policy names, and by no key that it omits", () => {
    expect(found(one(failing(12), { policy: { preset: "xeno" } }), rule)).toHaveLength(1);
    expect(found(one(failing(12), { policy: { backoff: { initial_ms: 100 } } }), rule)).toEqual([]);
    expect(found(one(failing(12), { runtime: "murmur" }), rule)).toEqual([]);
  });

  it("are found past an attempt ceiling, and in a pass that the policy does not have", () => {
    expect(found(one(failing(6), { policy: { attempt_ceiling: 5 } }), rule)[0].sentence).toContain("a ceiling of 5");
    const twoPasses = [...failing(2), refused(503, { reason: "endurance_retry" })];
    expect(found(one(twoPasses, { policy: { preset: "murmur" } }), rule)[0].sentence).toContain("a single pass");
    expect(found(one(twoPasses, { policy: { max_retries: 2 } }), rule)).toEqual([]);
  });

  it("count a leg's retries across passes that the policy does not declare", () => {
    const pass = [refused(503, { reason: "endurance_retry" }), ...failing(3)];
    const twelve = [...failing(4), ...pass, ...pass];
    expect(found(one(twelve, { policy: { max_retries: 3 } }), rule)[0].sentence).toContain(
      "12 attempts under a limit of 3 retries a leg",
    );
    expect(found(one(twelve, { policy: { max_retries: 3, endurance: { passes: 2 } } }), rule)).toEqual([]);
  });

  it.each(PRESET_NAMES)("are not seen, nor hidden ones, where the core itself ran %s", (preset) => {
    const records = run(SCENARIOS.mixture, { preset, ladder: [SECONDARY] }, { dispatches: 600 });
    expect(found(records).filter((finding) => [rule, "hidden_retries"].includes(finding.rule))).toEqual([]);
  });
});

describe("waits with no jitter", () => {
  const rule = "no_jitter";

  it("are found in the waits themselves, at an unknown cost", () => {
    const records = run(SCENARIOS.independent, { preset: "roder" }).map(({ policy, ...receipt }) => receipt);
    const [finding] = found(records, rule);
    expect(finding.sentence).toContain("all waited 1 s before their first retry");
    expect(finding.cost.spend.usd).toBeNull();
  });

  it("are found through a timer's noise", () => {
    const records = receipts(10, (index) => ({ attempts: [refused(500, { delay_ms: 1000 + index }), ok()] }));
    expect(found(records, rule)).toMatchObject([{ dispatches: 10 }]);
  });

  it("are not a slight jitter, a few waits, or waits that the provider chose", () => {
    expect(found(run(SCENARIOS.independent, { backoff: { jitter: [0.9, 1] } }), rule)).toEqual([]);
    expect(found(receipts(9, { attempts: [refused(500, { delay_ms: 1000 }), ok()] }), rule)).toEqual([]);
    const told = refused(429, { retry_after_ms: 1000, delay_ms: 1000 });
    expect(found(receipts(50, { attempts: [told, ok()] }), rule)).toEqual([]);
  });
});

describe("a cap just short of the requested wait", () => {
  const rule = "cap_too_short";
  const policy = { preset: "murmur", retry_after: { max_ms: 10_000 } };
  const asking = (...waitsMs) =>
    receipts(waitsMs.length, (index) => ({ policy, attempts: [refused(429, { retry_after_ms: waitsMs[index] })] }));

  it("counts the near misses, and names the cap that would do", () => {
    expect(found(asking(11_000, 14_500, 90_000), rule)).toMatchObject([
      {
        sentence:
          "2 dispatches gave up when acme/acme-4 asked for a wait of 11 s to 14.5 s, just over the cap of 10 s.",
        fix: "Raise the cap on Retry-After to 15 s. The cap also refused 1 longer wait, of up to 1 min 30 s.",
        cost: { failed_dispatches: 2 },
        suggested_policy: { preset: "murmur", retry_after: { max_ms: 15_000 } },
      },
    ]);
  });

  it("suggests a policy under which those dispatches succeed", () => {
    const failed = (records) => records.filter(({ stop }) => stop).length;
    const before = run(SCENARIOS["rate-limits"], policy);
    const [finding] = found(before, rule);
    const after = run(SCENARIOS["rate-limits"], finding.suggested_policy);
    expect(failed(before) - failed(after)).toBe(finding.dispatches);
  });

  it("is not a far longer wait, or a cap that is not known", () => {
    expect(found(asking(3_600_000), rule)).toEqual([]);
    expect(found(one([refused(429, { retry_after_ms: 61_000 })], { stop: "retry_after" }), rule)).toEqual([]);
  });
});

describe("hidden retries", () => {
  const rule = "hidden_retries";

  it("are found where the stop or the error admits to more attempts", () => {
    const usedUp = one([refused(503)], { stop: "max_retries", policy: { max_retries: 2 } });
    const stated = one([refused(503, { error: "Failed after 3 attempts. Last error: Overloaded" })]);
    for (const records of [usedUp, stated]) {
      expect(found(records, rule)).toMatchObject([
        { sentence: expect.stringContaining("after 3 attempts and recorded 1"), cost: { spend: { usd: null } } },
      ]);
    }
  });

  it("are found where an SDK's whole call is recorded as one attempt", () => {
    const calls = run(SCENARIOS.outages, { preset: "anthropic" }).map(({ id, started_at, attempts }) => {
      const latency_ms = attempts.reduce((sum, attempt) => sum + attempt.latency_ms + (attempt.delay_ms ?? 0), 0);
      return {
        id,
        started_at,
        attempts: [{ ...attempts.at(-1), ordinal: 0, reason: "initial", started_at, latency_ms }],
      };
    });
    expect(found(calls, rule)[0].sentence).toContain("no retry is ever recorded");
  });

  it("are not a runtime that really makes no retries, or an error that counts what was recorded", () => {
    expect(found(run(SCENARIOS.outages, { max_retries: 0 }), rule)).toEqual([]);
    expect(found(one(times(3, refused(503, { error: "gave up after 2 retries" }))), rule)).toEqual([]);
  });
});
