import type { AttemptDraft } from "@/lib/ledger/settle";
import type { Part } from "../source";
import type { LedgerLine } from "./lines";

type Activity = Part<LedgerLine>;

export interface WithWaits {
  attempts: AttemptDraft[];
  /** When a wait began after the last attempt. Something cut it short, or there would be another attempt. */
  lastWaitAt: number | null;
}

/**
 * Gives each attempt the wait that followed it. `above` is the lines before the receipt, nearest first. Matching runs
 * backwards, so that where earlier lines are missing, only the earlier waits stay unknown.
 */
export function withWaits(given: readonly AttemptDraft[], above: readonly Activity[]): WithWaits {
  const attempts = given.map((attempt) => ({ ...attempt }));
  const activities = above.filter(({ data }) => data.kind !== "other");
  const last = attempts.at(-1);

  const lastWait = activities[0] && followsLastAttempt(activities[0].data, attempts) ? activities.shift() : undefined;
  if (last && lastWait && "delayMs" in lastWait.data) last.delayMs ??= lastWait.data.delayMs;

  for (let ordinal = attempts.length - 2; ordinal >= 0; ordinal -= 1) {
    const [attempt, next] = [attempts[ordinal], attempts[ordinal + 1]];
    const replanned = attempt?.domain === "context" && next?.reason === "retry";
    if (attempt && next && !replanned) attempt.delayMs ??= takeWaitBetween(attempt, next, activities);
  }
  return { attempts, lastWaitAt: lastWait?.at ?? null };
}

function takeWaitBetween(before: AttemptDraft, next: AttemptDraft, activities: Activity[]): number | undefined {
  const take = (kind: LedgerLine["kind"]) => (activities[0]?.data.kind === kind ? activities.shift()?.data : undefined);
  const delayOf = (line: LedgerLine | undefined) => (line && "delayMs" in line ? line.delayMs : undefined);

  if (next.reason === "route_fallback") {
    if (!take("fallback")) return undefined;
    // Where the first leg's circuit is open, a new pass begins with a fallback.
    return before.reason !== "endurance_retry" && activities[0]?.data.kind === "pass" ? delayOf(take("pass")) : 0;
  }
  // A leg that was skipped for an open circuit leaves a fallback line and no attempt.
  while (take("fallback"));
  return delayOf(take(next.reason === "endurance_retry" ? "pass" : "retry"));
}

/** Whether a wait's own number places it after the last attempt, and not before it. */
function followsLastAttempt(line: LedgerLine, attempts: readonly AttemptDraft[]): boolean {
  const last = attempts.at(-1);
  if (!last || last.settlement === "ok" || last.settlement === "cancelled") return false;
  if (line.kind === "retry") {
    const onLastLeg = attempts.length - attempts.findLastIndex((attempt) => attempt.reason !== "retry");
    return last.reason !== "retry" || line.number === onLastLeg;
  }
  if (line.kind !== "pass") return false;
  const passes = attempts.filter((attempt) => attempt.reason === "endurance_retry").length;
  return last.reason !== "endurance_retry" || line.number === passes + 1;
}
