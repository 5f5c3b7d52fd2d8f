/** A prediction that has this share of its attempts beyond the record unsupported is judged by its interval alone. */
const MOSTLY = 0.5;
const ROUNDING_USD = 1e-6;

/** Sets a prediction beside what really happened. Rates are in points: hundredths of the dispatches. */
export function judge({ dispatches, recorded, simulated, evidence, warnings }, truth) {
  const points = (count) => (100 * count) / dispatches;
  const [low, high] = simulated.failed_interval;
  const [leastUsd, mostUsd] = simulated.spend_interval.map(Number);
  const figures = {
    error: points(simulated.failed - truth.failed),
    allowed: Math.max(0.5, points(Math.abs(truth.failed - recorded.failed)) / 10),
    attemptsError: simulated.attempts / truth.attempts - 1,
    durationError: simulated.duration_ms.mean / truth.duration_ms.mean - 1,
    spendError: Number(simulated.spend_usd) / truth.spend_usd - 1,
    spendCovered: leastUsd - ROUNDING_USD <= truth.spend_usd && truth.spend_usd <= mostUsd + ROUNDING_USD,
    width: points(high - low),
    covered: low <= truth.failed && truth.failed <= high,
    unsupported: evidence.unsupported > MOSTLY * (evidence.unsupported + evidence.modelled),
  };
  const failing = (checks) => Object.keys(checks).filter((name) => !checks[name]);
  const beyond = failing({
    failures: Math.abs(figures.error) <= figures.allowed,
    attempts: Math.abs(figures.attemptsError) <= 0.03,
    duration: Math.abs(figures.durationError) <= 0.1,
  });
  const owned = figures.covered && warnings.some((warning) => warning.includes("unsupported"));
  return { ...figures, beyond, misses: figures.unsupported ? failing({ "says so and widens": owned }) : beyond };
}
