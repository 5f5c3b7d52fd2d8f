import { expect, it } from "vitest";
import { againstPrediction, helpOf } from "@/lib/analysis/did-it-help";

const simulated = (failed, low, high) => ({ failed, failed_interval: [low, high] });

it.each([
  [1000, 10, [60, 50, 70], [], "helped"],
  [1000, 60, [10, 5, 15], [], "hurt"],
  [40, 0, [30, 28, 32], [], "too_little_traffic"],
  [100, 0, [3, 2, 4], [], "too_little_traffic"],
  [100, 0, [0, 0, 0], [], "too_little_traffic"],
  [5000, 0, [0, 0, 0], [], "no_difference"],
  [5000, 48, [50, 44, 56], [], "no_difference"],
  [1000, 10, [60, 0, 200], ["failed"], "cannot_tell"],
  [1000, 10, [120, 80, 200], ["failed"], "helped"],
])("of %i dispatches %i failed, against %j (unsupported: %j): %s", (dispatches, failed, counts, open, verdict) => {
  expect(helpOf(dispatches, failed, { simulated: simulated(...counts), unsupported_figures: open })).toBe(verdict);
});

it("scales a prediction to the new traffic, and allows for chance", () => {
  const prediction = { dispatches: 2000, simulated: simulated(100, 90, 110) };
  const verdicts = [10, 35, 68, 90].map((failed) => againstPrediction(1000, failed, prediction));
  expect(verdicts).toEqual(["better", "as_predicted", "as_predicted", "worse"]);
});
