/** A prediction that has this share of its attempts beyond the record unsupported is judged by its interval alone. */
const MOSTLY = 0.5;

/** Sets a prediction beside what really happened. Rates are in points: hundredths of the dispatches. */
export function judge({ dispatches, recorded, simulated, evidence, warnings }, truth) {
  const points = (count) => (100 * count) / dispatches;
  const [low, high] = simulated.failed_interval;
  const figures = {
    error: points(simulated.failed - truth.failed),
    allowed: Math.max(0.5, points(Math.abs(truth.failed - recorded.failed)) / 10),
    attemptsError: simulated.attempts / truth.attempts - 1,
    durationError: simulated.duration_ms.mean / truth.duration_ms.mean - 1,
    width: points(high - low),
    covered: low <= truth.failed && truth.failed <= high,
    unsupported: evidence.unsupported > MOSTLY * (evidence.unsupported + evidence.modelled),
  };
  const checks = figures.unsupported
    ? { "says so and widens": figures.covered && warnings.some((warning) => warning.includes("unsupported")) }
    : {
        failures: Math.abs(figures.error) <= figures.allowed,
        attempts: Math.abs(figures.attemptsError) <= 0.03,
        duration: Math.abs(figures.durationError) <= 0.1,
      };
  return { ...figures, misses: Object.keys(checks).filter((name) => !checks[name]) };
}
