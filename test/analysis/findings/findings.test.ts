import { describe, expect, it } from "vitest";
import { demoRecords } from "@/lib/analysis/synthetic/demo";
import { calendarEnding, SONNET } from "@/lib/analysis/synthetic/demo-providers";
import { BAD_REQUEST, CONNECTION_RESET, UNAVAILABLE } from "@/lib/analysis/synthetic/failure-modes";
import { independent, persistent } from "@/lib/analysis/synthetic/provider";
import { SCENARIOS, SECONDARY } from "../synthetic/scenarios";
import { found, impaired, run, START_MS } from "./traffic";

describe("a healthy project", () => {
  const everyday = impaired(
    independent(0.02, UNAVAILABLE),
    independent(0.005, CONNECTION_RESET),
    persistent(0.005, BAD_REQUEST),
  );

  it.each(["murmur", "vakyartha", "xeno", "openai-7", "anthropic"])("has no findings under %s", (preset) => {
    expect(found(run(everyday, { preset }, { seed: preset.length }))).toEqual([]);
  });

  it("has none while it is empty", () => {
    expect(found([])).toEqual([]);
  });
});

describe("findings", () => {
  it("do not depend on the order of the records", () => {
    const records = run(SCENARIOS.mixture, { preset: "roder", ladder: [SECONDARY] });
    expect(found(records).length).toBeGreaterThan(2);
    expect(found(records.toReversed())).toEqual(found(records));
  });

  it("tell the demo's story, with its outage first", () => {
    const findings = found(demoRecords(START_MS));
    const { outage } = calendarEnding(START_MS);
    const [{ leg, spells }] = findings;
    expect(leg).toEqual(SONNET);
    // It can be placed only as finely as its leg has traffic.
    expect(Math.abs(Date.parse(spells[0].began_at) - outage.fromMs)).toBeLessThan(120_000);
    expect(Math.abs(Date.parse(spells[0].ended_at) - outage.toMs)).toBeLessThan(120_000);
    const rules = new Set(findings.map(({ rule }) => rule));
    expect(rules).toEqual(new Set(["outage", "rate_limited", "cap_too_short", "unpriced_model"]));
    // The demo's limit is 60,000.
    const { pace } = findings.find(({ rule }) => rule === "rate_limited").suggested_policy;
    expect(pace.tokens_per_minute).toBeGreaterThan(50_000);
    expect(pace.tokens_per_minute).toBeLessThanOrEqual(60_000);
    expect(new Set(findings.map(({ id }) => id)).size).toBe(findings.length);
  });
});
