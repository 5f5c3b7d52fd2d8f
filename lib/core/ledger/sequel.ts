import type { Attempt } from "./dispatch";

/** Timers fire a little early, and clocks round. */
export const WAIT_SLACK = { share: 0.05, ms: 20 };

type Timed = Pick<Attempt, "startedAt" | "timeBasis" | "latencyMs" | "delayMs" | "retryAfterMs" | "reason">;

/** Some runtimes record the backoff that they planned and then wait longer, so the timestamps are checked too. */
export function waitBetween(attempt: Timed, next: Timed): number | null {
  if (attempt.timeBasis !== "reported" || next.timeBasis !== "reported") return attempt.delayMs;
  // With no latency recorded, the whole gap is the most that it can have waited.
  const gapMs = Math.trunc(next.startedAt) - Math.trunc(attempt.startedAt) - (attempt.latencyMs ?? 0);
  if (gapMs < 0 || (attempt.latencyMs === null && attempt.delayMs !== null)) return attempt.delayMs;
  return attempt.delayMs === null ? gapMs : Math.max(gapMs, attempt.delayMs);
}

/** What followed an attempt's Retry-After, or null if it had none. The filter's `wait` says the same in SQL. */
export function sequelOf(attempt: Timed, next: Timed | undefined, onSameLeg: boolean) {
  const askedMs = attempt.retryAfterMs;
  if (askedMs === null) return null;
  if (!next) return "gave_up";
  if (!onSameLeg || next.reason === "route_fallback") return "moved_on";
  const waitedMs = waitBetween(attempt, next);
  if (waitedMs === null) return "unrecorded";
  return askedMs - waitedMs > Math.max(WAIT_SLACK.ms, WAIT_SLACK.share * askedMs) ? "too_soon" : "honoured";
}
