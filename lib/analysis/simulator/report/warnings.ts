import { NOTES, type Note } from "@/lib/analysis/simulator/notes";
import type { RecordedDispatch } from "@/lib/analysis/simulator/record/types";
import type { JudgedFigure } from "@/lib/contract/names";
import type { Figures, RateLimit, Sampling } from "@/lib/contract/schemas/simulate";
import type { Policy } from "@/lib/core/retry";

/** What a prediction had to assume. */
export interface Caveats {
  policy: Policy;
  dispatches: readonly RecordedDispatch[];
  /** Whether a dispatch of unknown duration was counted at its known latencies and waits. */
  lowerBounds?: boolean;
  /** How many dispatches each note touched, in an average run. */
  notes: ReadonlyMap<Note, number>;
  figures: Figures;
  unsupportedFigures?: readonly JudgedFigure[];
  mostAttempts: number;
  sharesTime: boolean;
  sampling: Sampling | null;
}

function counted(count: number, one: string, many: string): string {
  const whole = Math.max(1, Math.round(count));
  return `${whole.toLocaleString("en-US")} ${whole === 1 ? one : many}`;
}

const dispatchCount = (count: number) => counted(count, "dispatch", "dispatches");

const FIGURE_NAMES: Record<JudgedFigure, string> = {
  failed: "the failures",
  attempts: "the attempts",
  mean_duration: "the mean duration",
};

const WIDENED = "The intervals are widened to cover the best and the worst case.";

const SENTENCES: Record<Note, (some: string, caveats: Caveats) => string> = {
  no_traffic: (some) =>
    `For ${some}, a leg had no traffic near the time of an attempt, so that attempt is unsupported. ${WIDENED}`,
  coverage_gap: (some) =>
    `For ${some}, a leg had no traffic just when many dispatches needed it, as behind an open breaker, on a seldom used fallback or after a burst, so those attempts are unsupported. The intervals are wider by what its other outages leave open.`,
  after_record: (some) =>
    `For ${some}, attempts come after the record's end, when an outage may have begun or ended, so they are unsupported. ${WIDENED}`,
  no_times: (some) => `For ${some}, the record has no real times, so attempts beyond it are unsupported. ${WIDENED}`,
  refused_wait: (some) =>
    `For ${some}, the provider asked for a wait that was refused and not recorded. Only that it was over the former cap is known, so what follows is unsupported. ${WIDENED}`,
  longer_timeout: (some) =>
    `For ${some}, the former deadline_ms or attempt_timeout_ms cut an attempt short, and nothing shows how it would have ended. ${WIDENED}`,
  transient_fault: (some) =>
    `For ${some}, the request has a fault of its own that passes with time. The record never waited this long to see how soon, so these attempts are unsupported. ${WIDENED}`,
  unknown_time_scale: (some) =>
    `For ${some}, the request has a fault of its own, and the record cannot tell whether such faults pass with attempts or with time. The estimate weighs both, and attempts on which they disagree are unsupported. ${WIDENED}`,
  unexplained_limit: (some) =>
    `For ${some}, refusals seem to follow the load on the leg, but the record does not show by what rule, so these attempts are unsupported. State the limit in rate_limits if you know it. ${WIDENED}`,
  limited: (some) =>
    `For ${some}, attempts were run through a rate limit, together with the other traffic on its leg. A change of policy changes what is refused.`,
  untested_failure: (some) =>
    `For ${some}, the record cannot show whether the failure passes or follows the request: its kind was hardly ever retried, or too little other traffic was near. ${WIDENED}`,
  fault_on_fallback: (some) =>
    `For ${some}, the request itself seems to be at fault, and too few such requests tried the fallback to show whether they fail there too. ${WIDENED}`,
  persistent_fault: (some) =>
    `For ${some}, the request kept failing while its neighbours succeeded, so it is taken to fail for good. The record never waited this long to see whether such a fault passes. ${WIDENED}`,
  flaky_request: (some) =>
    `For ${some}, the request has a fault of its own that passes with attempts, so waiting is taken not to help. The record never waited this long to see whether it does. ${WIDENED}`,
  unexplained_stop: (some) =>
    `For ${some}, the record ends before its own policy would have stopped, and does not say why. The simulation goes on from there only under higher limits, which is wrong if the cause was a cancel that went unrecorded.`,
  outside_stop: (some) =>
    `For ${some}, something that is no part of the policy, such as a spend ceiling, ended the record. No more attempts are made than were recorded.`,
  assumed_wait: (some) =>
    `For ${some}, neither the waits nor the policy were recorded. The recorded retries are replayed as if this policy had timed them.`,
  untimed_limit: (some) =>
    `For ${some}, a latency was not recorded, so attempt_timeout_ms and deadline_ms could be judged only on the time that is known. They may stop more than is shown.`,
  rate_limit: (some) =>
    `For ${some}, attempts are modelled after a 429. The record does not show that these refusals follow your own load, so they are taken as they were recorded. If they do, state the limit in rate_limits.`,
  model_switch: (some) =>
    `For ${some}, a fallback changes the model in mid-session. Another model cannot replay the first one's thinking blocks, and a runtime such as xeno refuses to resume under it.`,
  bounded: (some, { policy, mostAttempts }) =>
    `For ${some}, the policy had not ended after ${mostAttempts.toLocaleString("en-US")} attempts, which is the simulator's bound here. They count as failed, with the stop attempt_ceiling. ${policy.max_retries === null ? "Set" : "Lower"} max_retries, or set attempt_ceiling or deadline_ms.`,
};

export function warningsOf(caveats: Caveats): string[] {
  const noted = NOTES.flatMap((note) => {
    const count = caveats.notes.get(note);
    return count ? [SENTENCES[note](dispatchCount(count), caveats)] : [];
  });
  return [...supportWarnings(caveats), ...noted, ...policyWarnings(caveats), ...recordWarnings(caveats)];
}

export function limitWarnings(limits: readonly RateLimit[]): string[] {
  return limits
    .filter((limit) => limit.retries_cannot_help)
    .map(
      ({ provider, model }) =>
        `Demand on ${model ?? provider ?? "a leg"} stays above its rate limit for longer than this policy waits, so retries cannot get every request through in that time. Set a pace, spread the work out, or raise the limit.`,
    );
}

function supportWarnings({ unsupportedFigures = [] }: Caveats): string[] {
  const names = new Intl.ListFormat("en-GB").format(unsupportedFigures.map((figure) => FIGURE_NAMES[figure]));
  return sentences(
    unsupportedFigures.length > 0 &&
      `The record cannot support a prediction of ${names} under this policy: too much turns on what it does not show. Go by the interval, and not by the estimate.`,
  );
}

function policyWarnings({ policy, notes, sharesTime, mostAttempts, dispatches, sampling }: Caveats): string[] {
  const endless = policy.max_retries === null && policy.attempt_ceiling === null && policy.deadline_ms === null;
  const sessionless = dispatches.some(({ sessionId }) => sessionId === null);
  return sentences(
    endless &&
      !notes.has("bounded") &&
      `max_retries is null and nothing else ends this policy, so the simulator gives a dispatch up after ${mostAttempts.toLocaleString("en-US")} attempts. None here came to that.`,
    sharesTime &&
      policy.breaker !== null &&
      "Each leg has one breaker, shared by all the dispatches that match the filter. If each process keeps its own, it will open less often.",
    sharesTime &&
      policy.session_ceiling_usd !== null &&
      `session_ceiling_usd is held against each session's known and estimated spend within the filter${sessionless ? ", and not against dispatches that have no session" : ""}.`,
    sampling !== null &&
      (policy.pace !== null || notes.has("limited")) &&
      "A sample puts less load on a rate limit or a pace, so each is scaled down to it. That is rough for small bursts: narrow the window for a closer figure.",
    policy.pace !== null &&
      "Each leg has one pace, shared by all the dispatches that match the filter. If several processes each keep their own, divide it among them.",
    sharesTime &&
      sampling !== null &&
      "Breakers and ceilings see only the sample, so they act less often than they would.",
  );
}

type RecordCaveats = Pick<Caveats, "dispatches" | "figures" | "lowerBounds" | "sampling">;

export function recordWarnings({ dispatches, figures, lowerBounds, sampling }: RecordCaveats): string[] {
  const hidden = dispatches.filter(({ retriesHidden, runtime }) => retriesHidden && runtime !== "roder").length;
  return sentences(
    hidden > 0 &&
      `The instrumentation hides any retries that the client made in ${dispatchCount(hidden)}. Each recorded attempt there may be several, so the policy is simulated on top of the client's own.`,
    dispatches.some(({ runtime, outcome }) => runtime === "roder" && outcome === "failed") &&
      "Roder discards its retry records when every attempt fails, so its attempts are undercounted and its outages look shorter than they were.",
    figures.unknown_durations > 0 &&
      !lowerBounds &&
      `The durations leave out ${dispatchCount(figures.unknown_durations)} with a latency or a wait that is not known.`,
    figures.unrecorded_waits > 0 &&
      `Waiting leaves out ${counted(figures.unrecorded_waits, "wait that was", "waits that were")} not recorded.`,
    figures.unknown_costs > 0 &&
      `Spend leaves out the unknown cost of ${counted(figures.unknown_costs, "attempt", "attempts")} with no price or no usage.`,
    sampling !== null &&
      `The window has more than ${dispatchCount(sampling.limit)}, so a random sample of ${sampling.sampled.toLocaleString("en-US")} was replayed. Recorded and simulated figures are both scaled up from it.`,
  );
}

function sentences(...candidates: (string | false)[]): string[] {
  return candidates.filter((sentence) => sentence !== false);
}
