import { describe, expect, it } from "vitest";
import { SERVER_ERROR, UNAVAILABLE } from "@/lib/analysis/synthetic/failure-modes";
import { brownouts, independent, outages, persistent } from "@/lib/analysis/synthetic/provider";
import { exponential } from "@/lib/analysis/synthetic/random";
import { PRIMARY } from "../synthetic/scenarios";
import { found, impaired, ok, receipts, refused, run, START_MS, times } from "./traffic";

const spell = (fromS, toS) => ({ fromMs: START_MS + fromS * 1000, toMs: START_MS + toS * 1000 });
const secondsOf = ({ began_at, ended_at }) => [began_at, ended_at].map((at) => (Date.parse(at) - START_MS) / 1000);
const downFor = (from, to) => (index) => ({ attempts: [index >= from && index < to ? refused(503) : ok()] });

describe("an outage", () => {
  it.each([0, 0.02, 0.1, 0.3])("is placed to within 15 s over a background failure rate of %d", (rate) => {
    const scenario = impaired(outages([spell(600, 900)], UNAVAILABLE), independent(rate, SERVER_ERROR));
    const [finding, ...others] = found(run(scenario), "outage");
    const [began, ended] = secondsOf(finding.spells[0]);
    expect([finding.leg, others]).toEqual([PRIMARY, []]);
    expect(Math.abs(began - 600)).toBeLessThan(15);
    expect(Math.abs(ended - 900)).toBeLessThan(15);
  });

  it("is found in sparse traffic", () => {
    const scenario = { ...impaired(outages([spell(6000, 7800)], UNAVAILABLE)), gapMs: exponential(90_000) };
    const [began, ended] = secondsOf(found(run(scenario, {}, { dispatches: 200 }), "outage")[0].spells[0]);
    expect(began).toBeGreaterThanOrEqual(6000);
    expect(ended).toBeLessThan(7805);
    expect(ended - began).toBeGreaterThan(1200);
  });

  it("is partial where only some requests fail", () => {
    const scenario = impaired(brownouts([spell(600, 900)], { chance: 0.6, mode: UNAVAILABLE, slowdown: 1 }));
    expect(found(run(scenario), "outage")[0].sentence).toContain("had a partial outage");
  });

  it("shares one finding with the leg's other short ones", () => {
    const scenario = impaired(outages([spell(100, 130), spell(400, 800), spell(1100, 1160)], UNAVAILABLE));
    const [long, short, ...others] = found(run(scenario), "outage");
    expect([long.spells.length, short.spells.length, others]).toEqual([1, 2, []]);
    expect(short.sentence).toContain("had 2 outages of up to");
  });

  it("is not said to be over until the leg succeeds again", () => {
    const [finding] = found(receipts(100, downFor(90, 100)), "outage");
    expect(finding.spells[0].recovered).toBe(false);
    expect(finding.sentence).toContain("an outage of at least 9.1 s");
  });

  it("is found in a range that holds nothing else", () => {
    expect(found(receipts(200, downFor(0, 200)), "outage")).toMatchObject([{ dispatches: 200 }]);
  });

  it("is not stretched across hours with no traffic", () => {
    const nextDay = (index) => (index >= 110 ? { started_at: START_MS + 86_400_000 + index * 1000 } : {});
    const records = receipts(200, (index) => ({ ...downFor(100, 120)(index), ...nextDay(index) }));
    expect(found(records, "outage")[0].sentence).toContain("2 outages of up to 9.1 s");
  });
});

describe("no outage is seen in", () => {
  it.each([0.01, 0.25, 0.5, 0.65])("failures that come on their own, at a rate of %d", (rate) => {
    for (const seed of [1, 2, 3]) {
      const records = run(impaired(independent(rate, UNAVAILABLE)), { max_retries: 0 }, { seed });
      expect(found(records, "outage")).toEqual([]);
    }
  });

  it("persistently failing requests, however often they are sent", () => {
    const policy = { max_retries: 40, backoff: { initial_ms: 10, factor: 1 } };
    expect(found(run(impaired(persistent(0.05, SERVER_ERROR)), policy), "outage")).toEqual([]);
    const alone = receipts(50, (index) => ({ attempts: index === 49 ? times(200, refused(500)) : [ok()] }));
    expect(found(alone, "outage")).toEqual([]);
  });
});
