import { pairs } from "d3-array";
import { formatDuration } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { legName, legOf } from "@/lib/core/ledger/leg";
import { sequelOf, waitBetween } from "@/lib/core/ledger/sequel";
import { costOfWaste, counted, failedAmong, findingOf, type Waste } from "./finding";
import {
  type CostedAttempt,
  type CostedDispatch,
  groupsOf,
  legKeyOf,
  type Some,
  staysOnLeg,
  type Traffic,
} from "./traffic";

interface EarlyRetry extends Waste {
  attempt: CostedAttempt;
  askedMs: number;
  waitedMs: number;
}

export function retryAfterIgnored({ dispatches }: Traffic): Finding[] {
  const cases = dispatches.flatMap(earlyRetriesIn).sort((a, b) => b.askedMs - b.waitedMs - (a.askedMs - a.waitedMs));
  return groupsOf(cases, ({ dispatch, attempt }) => [dispatch.runtime, legKeyOf(attempt)]).map(report);
}

function earlyRetriesIn(dispatch: CostedDispatch): EarlyRetry[] {
  return pairs(dispatch.attempts).flatMap(([attempt, next]) => {
    const [askedMs, waitedMs] = [attempt.retryAfterMs, waitBetween(attempt, next)];
    const isEarly = askedMs !== null && sequelOf(attempt, next, staysOnLeg(attempt, next)) === "too_soon";
    if (!isEarly || waitedMs === null) return [];
    return [{ dispatch, attempt, askedMs, waitedMs, wasted: next.settlement === "ok" ? [] : [next] }];
  });
}

function report(cases: Some<EarlyRetry>): Finding {
  const [{ dispatch, attempt, askedMs, waitedMs }] = cases;
  const leg = legOf(attempt);
  const waits = `after ${formatDuration(waitedMs)} when told to wait ${formatDuration(askedMs)}`;
  return findingOf(cases, {
    rule: "retry_after_ignored",
    severity: "medium",
    subject: [dispatch.runtime],
    leg,
    sentence: `${counted(cases)} retried ${legName(leg)} sooner than its Retry-After asked: ${cases.length > 1 ? "at worst " : ""}${waits}.`,
    fix: "Wait as long as the provider asks, or move to another leg at once. An early retry can count against the limit.",
    cost: { ...costOfWaste(cases, "The early retries that failed again."), failed_dispatches: failedAmong(cases) },
    filter: { wait: "too_soon" },
  });
}
