import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pointChange, relativeChange } from "@/components/shared/format/change";
import { formatUtc } from "@/components/shared/format/times";
import {
  flooredMs,
  formatCount,
  formatDuration,
  formatExactUsd,
  formatPercent,
  formatUsd,
  formatUsdInColumn,
  plural,
} from "@/lib/base/numbers";

describe("money", () => {
  it.each([
    ["0", "$0.00"],
    ["0.0034", "$0.0034"],
    ["0.02348625", "$0.0235"],
    ["0.5", "$0.50"],
    ["0.9999", "$1.00"],
    ["0.000000000001", "$0.000000000001"],
    ["2.741686", "$2.74"],
    ["1234567.891", "$1,234,567.89"],
  ])("shows %s as %s", (amount, text) => {
    expect(formatUsd(amount)).toBe(text);
  });

  it("never shows an amount above zero as zero", () => {
    const amounts = fc.integer({ min: 1, max: 2e12 }).map((picodollars) => (picodollars / 1e12).toFixed(12));
    fc.assert(
      fc.property(amounts, (amount) => /[1-9]/.test(formatUsd(amount))),
      { seed: 1 },
    );
  });

  it("keeps digits that a float would lose, where the exact amount is wanted", () => {
    expect(formatExactUsd("123456789.000000000001")).toBe("$123,456,789.000000000001");
    expect(formatExactUsd("3")).toBe("$3.00");
  });
});

describe("durations", () => {
  it.each([
    [0, "0 ms"],
    [999, "999 ms"],
    [999.6, "1 s"],
    [4200, "4.2 s"],
    [59_949, "59.9 s"],
    [59_950, "1 min"],
    [125_000, "2 min 5 s"],
    [3_599_600, "1 h"],
    [11_040_000, "3 h 4 min"],
  ])("shows %d ms as %s", (ms, text) => {
    expect(formatDuration(ms)).toBe(text);
  });
});

describe("shares", () => {
  it.each([
    [0, "0%"],
    [0.00004, "0.004%"],
    [0.07, "7.0%"],
    [0.375, "37.5%"],
    [0.9996, "99.96%"],
    [0.9999999, "99.99%"],
    [1, "100%"],
  ])("shows %d as %s", (share, text) => {
    expect(formatPercent(share)).toBe(text);
  });
});

describe("counts", () => {
  it("keeps a decimal only on small simulated means", () => {
    expect([3.25, 1990.4, 3e9].map(formatCount)).toEqual(["3.3", "1,990", "3,000,000,000"]);
  });

  it("agrees with its noun", () => {
    expect([0, 1, 2].map((count) => plural(count, "retry", "retries"))).toEqual(["0 retries", "1 retry", "2 retries"]);
  });
});

describe("changes", () => {
  it("are relative for quantities, and in points for shares", () => {
    expect(relativeChange(200, 150)).toEqual({ direction: "down", text: "−25.0%" });
    expect(relativeChange(2, 50)).toEqual({ direction: "up", text: "25×" });
    expect(pointChange(0.9, 0.925)).toEqual({ direction: "up", text: "+2.5 pt" });
  });

  it("do not divide by zero", () => {
    expect(relativeChange(0, 5)?.text).toBe("up from 0");
    expect(relativeChange(0, 0)?.direction).toBe("flat");
  });

  it("are unknown where either side is", () => {
    expect([relativeChange(null, 5), relativeChange(5, null), pointChange(null, 1)]).toEqual([null, null, null]);
  });
});

it("gives a time in UTC whatever offset it came with", () => {
  expect(formatUtc("2026-12-17T14:30:00.250+05:30")).toBe("2026-12-17 09:00:00.250 UTC");
});

it("rounds a lower bound down", () => {
  expect(["1.999", "0.9999", "0.29"].map((usd) => formatUsd(usd, "down"))).toEqual(["$1.99", "$0.999", "$0.29"]);
  expect(formatUsdInColumn("0.00349", "down")).toBe("$0.0034");
  expect([1290, 119_900].map((ms) => formatDuration(ms, "down"))).toEqual(
    [1200, 119_000].map((ms) => formatDuration(ms)),
  );
  expect([999.9, 1290, 59_999, 119_999, 7_199_999].map((ms) => formatDuration(flooredMs(ms)))).toEqual([
    "999 ms",
    "1.2 s",
    "59.9 s",
    "1 min 59 s",
    "1 h 59 min",
  ]);
});
