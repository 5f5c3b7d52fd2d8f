import { sum } from "d3-array";
import { itemAt, listOf, mean } from "@/lib/analysis/simulator/numbers";
import type { Streak, Timeline, TimeScale } from "./observations";
import { INVALID, TRANSIENT, unitsPerAttempt } from "./parameters";
import type { PosteriorSample } from "./sampler";

/** Results that transient faults cause this much less often than their commonest one are left out of the comparison. */
const SELDOM = 0.1;

/** Dispatches whose failures look like a transient fault, and came while the leg was in its healthiest state. */
interface Cases {
  streaks: Streak[];
  /** The share of the dispatches in those times that began so. */
  share: number;
  /** The chance that an attempt in those times fails in some other way. */
  otherFailing: number;
}

/** The step on a time scale before each of a dispatch's retries, and whether the last retry succeeded. */
interface RetrySteps {
  steps: number[];
  recovered: boolean;
}

/** The share of the cases that each cause explains, and the recovery rate of transient faults. */
interface Causes {
  independent: number;
  transient: number;
  persistent: number;
  rate: number;
}

/**
 * The posterior probability, from even odds, that transient faults end with elapsed time and not with attempts.
 *
 * Mixed with independent failures or persistent faults, either scale can match how many dispatches recover at each
 * retry. They differ only in whether longer waits recover more often, and in how many extra causes they need. That is
 * less than the noise in the sampler's score, so the likelihood is maximised directly here.
 */
export function chanceOfTimed(observations: Timeline, sample: PosteriorSample): number {
  const cases = casesIn(observations, sample);
  if (cases.streaks.length === 0) return 0.5;
  const evidenceFor = (scale: TimeScale) => logEvidence(retryStepsBy(scale, cases.streaks, observations.times), cases);
  return 1 / (1 + Math.exp(evidenceFor("attempts") - evidenceFor("ms")));
}

function casesIn({ streaks, seen }: Timeline, { parameters, path, faults }: PosteriorSample): Cases {
  const successes = listOf(parameters.emissions.length, () => 0);
  for (const [index, state] of path.entries()) if (seen[index] === 0) (successes[state] as number)++;
  const healthy = successes.indexOf(Math.max(...successes));
  const inHealthy = streaks.filter(
    (streak, index) => faults[index] !== INVALID && streak.seen.every((at) => path[at] === healthy),
  );

  const shown = itemAt(parameters.faultEmissions, TRANSIENT);
  const isShown = shown.map((chance) => chance >= SELDOM * Math.max(...shown));
  const alike = inHealthy.filter((streak) => isShown[itemAt(seen, itemAt(streak.seen, 0))]);
  return {
    streaks: alike,
    share: alike.length / (itemAt(successes, healthy) + inHealthy.filter(({ recovered }) => !recovered).length + 1),
    otherFailing: sum(itemAt(parameters.emissions, healthy).filter((_, result) => result > 0 && !isShown[result])),
  };
}

/** Steps are in units of the mean step, so that the rates on the two scales are of similar size. */
function retryStepsBy(scale: TimeScale, streaks: readonly Streak[], times: Float64Array): RetrySteps[] {
  const usual = unitsPerAttempt(scale, streaks);
  return streaks.map(({ seen, failing, recovered }) => {
    const steps = seen.slice(1).map((at, retry) => {
      return scale === "attempts" ? 1 : itemAt(times, at) - itemAt(times, itemAt(seen, retry));
    });
    // Times are kept to the millisecond, and a retry within the same one must still be able to succeed.
    if (recovered) steps.push(Math.max(1, recovered[scale] - failing[scale]));
    return { steps: steps.map((step) => step / usual), recovered: recovered !== null };
  });
}

/** The log marginal likelihood, summed over models with and without each extra cause, by Schwarz's criterion (BIC). */
function logEvidence(retries: readonly RetrySteps[], cases: Cases): number {
  const extraCauses = [[], ["independent"], ["persistent"], ["independent", "persistent"]] as const;
  const scores = extraCauses.map((extras: readonly ("independent" | "persistent")[]) => {
    const best = maximise(1 + extras.length, (point) => {
      const oddsOf = (cause: "independent" | "persistent") =>
        extras.includes(cause) ? Math.exp(itemAt(point, 1 + extras.indexOf(cause))) : 0;
      const transient = 1 / (1 + oddsOf("independent") + oddsOf("persistent"));
      const [independent, persistent] = [transient * oddsOf("independent"), transient * oddsOf("persistent")];
      return logLikelihood(retries, cases, { independent, transient, persistent, rate: Math.exp(itemAt(point, 0)) });
    });
    return best - (extras.length * Math.log(retries.length)) / 2;
  });
  const top = Math.max(...scores);
  return top + Math.log(sum(scores.map((score) => Math.exp(score - top))));
}

/** The log likelihood of the retries that followed each case's first failure. */
function logLikelihood(retries: readonly RetrySteps[], { share, otherFailing }: Cases, causes: Causes): number {
  const failing = 1 - (1 - otherFailing) * (1 - share * causes.independent);
  let total = 0;
  for (const { steps, recovered } of retries) {
    let [faulty, faultless] = [causes.transient, causes.independent];
    for (let retry = 0; retry < steps.length; retry++) {
      const passed = -faulty * Math.expm1(-causes.rate * (steps[retry] as number));
      faulty -= passed;
      faultless = (faultless + passed) * (recovered && retry === steps.length - 1 ? 1 - failing : failing);
    }
    total += Math.log(Math.max(Number.MIN_VALUE, recovered ? faultless : faultless + faulty + causes.persistent));
  }
  return total;
}

interface Corner {
  point: number[];
  value: number;
}

/** The search stops once the values at the simplex's corners are this close, or after this many steps. */
const STOPPING = { close: 0.001, mostSteps: 300 };

/** The highest value of a smooth function of a few numbers, by Nelder and Mead's simplex, from around 0. */
export function maximise(
  dimensions: number,
  valueAt: (point: readonly number[]) => number,
  { close, mostSteps } = STOPPING,
): number {
  const cornerAt = (point: number[]): Corner => ({ point, value: valueAt(point) });
  const along = (from: readonly number[], to: readonly number[], share: number) =>
    cornerAt(from.map((each, axis) => each + share * (itemAt(to, axis) - each)));

  let corners = listOf(dimensions + 1, (corner) => cornerAt(listOf(dimensions, (axis) => (axis === corner ? -1 : 0))));
  for (let step = 0; ; step++) {
    corners.sort((a, b) => b.value - a.value);
    const [best, worst, others] = [itemAt(corners, 0), itemAt(corners, dimensions), corners.slice(0, dimensions)];
    // The first corners can have equal values on either side of the maximum, so take a few steps before stopping.
    if (step === mostSteps || (step > dimensions && best.value - worst.value < close)) return best.value;

    const centre = listOf(dimensions, (axis) => mean(others.map(({ point }) => itemAt(point, axis))));
    const mirrored = along(centre, worst.point, -1);
    if (mirrored.value > itemAt(others, dimensions - 1).value) {
      const further = mirrored.value > best.value ? along(centre, worst.point, -2) : mirrored;
      corners = [...others, further.value > mirrored.value ? further : mirrored];
    } else {
      const nearer = along(centre, worst.point, 0.5);
      const shrunk = () => corners.map(({ point }) => along(best.point, point, 0.5));
      corners = nearer.value > worst.value ? [...others, nearer] : shrunk();
    }
  }
}
