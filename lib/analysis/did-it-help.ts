import type { HelpVerdict } from "@/lib/contract/names";
import type { PolicyOutcome, Prediction } from "@/lib/contract/schemas/named-policy";

/** With fewer dispatches than this, one bad minute decides everything. */
const FEWEST_DISPATCHES = 50;
/** Counts that are more than this many standard deviations apart are taken to differ. */
const DEVIATIONS = 2;
/** "No difference" is said only where a difference of this share of the dispatches would have shown. */
const ONE_POINT = 0.01;

/** Compares the failures that happened with those that the former policy would have had on the same traffic. */
export function helpOf(dispatches: number, failed: number, former: PolicyOutcome["former"]): HelpVerdict {
  if (dispatches < FEWEST_DISPATCHES) return "too_little_traffic";
  if (!former) return "cannot_tell";
  const {
    failed: expected,
    failed_interval: [low, high],
  } = former.simulated;
  // Failures are rare events, so the variance of a count is about the count itself.
  const noise = DEVIATIONS * Math.sqrt(expected + failed);
  if (failed < low && expected - failed > noise) return "helped";
  if (failed > high && failed - expected > noise) return "hurt";
  if (former.unsupported_figures.includes("failed")) return "cannot_tell";
  // Even no failures at all are consistent with about three.
  const doubt = Math.max(noise, high - low, 3);
  return doubt <= Math.max(ONE_POINT * dispatches, 0.25 * failed) ? "no_difference" : "too_little_traffic";
}

/** Allows for the prediction's own interval, its stated accuracy of one point, and chance in the new traffic. */
export function againstPrediction(dispatches: number, failed: number, prediction: Prediction | null) {
  if (!prediction?.dispatches || dispatches < FEWEST_DISPATCHES) return null;
  const scaled = (count: number) => (count * dispatches) / prediction.dispatches;
  const [low, high] = prediction.simulated.failed_interval;
  const slack = (count: number) => Math.max(ONE_POINT * dispatches, DEVIATIONS * Math.sqrt(count + 1));
  if (failed < scaled(low) - slack(scaled(low))) return "better";
  return failed > scaled(high) + slack(scaled(high)) ? "worse" : "as_predicted";
}
