import { plural } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { failureOf, kindOfFailure } from "@/lib/core/ledger/failure";
import { KINDS } from "@/lib/core/ledger/failure-kinds";
import { legName, legOf } from "@/lib/core/ledger/leg";
import { faultOf, TERMINAL_FAULTS } from "@/lib/core/retry";
import { costOfWaste, counted, findingOf, type Waste } from "./finding";
import {
  type CostedAttempt,
  type CostedDispatch,
  groupsOf,
  isSome,
  legKeyOf,
  type Some,
  type Traffic,
} from "./traffic";

/**
 * If retries rescue more than this share, the runtime is repairing the request, as by renewing a token or trimming the
 * prompt.
 */
const MOST_RESCUED = 0.1;

const CAUSES = {
  credential_rejected: { after: "a rejected credential", fix: "Replace the key, and stop at once on a 401 or 403." },
  quota: {
    after: "an exhausted quota",
    fix: "Raise the quota, and tell this error from a rate limit: stop, or fall back to another account.",
  },
  oversized: {
    after: "a request too large for a minute's quota",
    fix: "Shorten the prompt or lower the output limit, or fall back to an account with a higher limit.",
  },
  context_overflow: {
    after: "a context overflow",
    fix: "Shorten the prompt before sending it again, or fall back to a model with a larger window.",
  },
  bad_request: { after: "an invalid request", fix: "Correct the request, and retry no 4xx but 408, 409 and 429." },
};
type Cause = keyof typeof CAUSES;

const CAUSE_OF_STATUS: Partial<Record<number, Cause>> = {
  400: "bad_request",
  402: "quota",
  403: "credential_rejected",
  404: "bad_request",
  413: "bad_request",
  422: "bad_request",
};

interface Hopeless extends Waste {
  attempt: CostedAttempt;
  cause: Cause;
}

export function hopelessRetries({ dispatches }: Traffic): Finding[] {
  const retried = dispatches.filter(({ attempts }) => attempts.length > 1).flatMap(hopelessIn);
  const groups = groupsOf(retried, ({ dispatch, attempt, cause }) => [dispatch.runtime, legKeyOf(attempt), cause]);
  return groups.flatMap((group) => {
    const inVain = group.filter(({ wasted }) => wasted.every(({ settlement }) => settlement !== "ok"));
    return isSome(inVain) && group.length - inVain.length <= MOST_RESCUED * group.length ? [report(inVain)] : [];
  });
}

function hopelessIn(dispatch: CostedDispatch): Hopeless[] {
  return groupsOf(dispatch.attempts, legKeyOf).flatMap((onLeg) => {
    const attempt = onLeg.find(causeOf);
    const cause = attempt && causeOf(attempt);
    if (!attempt || !cause) return [];
    const wasted = onLeg.filter(({ ordinal, reason }) => ordinal > attempt.ordinal && reason !== "route_fallback");
    return wasted.length > 0 ? [{ dispatch, attempt, cause, wasted }] : [];
  });
}

function causeOf(attempt: CostedAttempt): Cause | undefined {
  if (attempt.settlement === "ok") return undefined;
  const kind = kindOfFailure(attempt);
  // A Retry-After means that the failure is temporary, unless the error says otherwise, as for a daily quota.
  if (attempt.retryAfterMs !== null && !(kind && KINDS[kind].fault)) return undefined;

  const fault = faultOf(failureOf(attempt));
  if (fault === "quota" && kind === "oversized") return kind;
  const terminal = TERMINAL_FAULTS.find((known) => known === fault);
  if (terminal || attempt.transient || kind === "rate_limit") return terminal;
  if (attempt.status !== null) return CAUSE_OF_STATUS[attempt.status];
  return attempt.domain === "request" ? "bad_request" : undefined;
}

function report(cases: Some<Hopeless>): Finding {
  const [{ dispatch, attempt, cause }] = cases;
  const leg = legOf(attempt);
  const retries = plural(cases.flatMap(({ wasted }) => wasted).length, "retry", "retries");
  return findingOf(cases, {
    rule: "hopeless_retries",
    severity: "medium",
    subject: [dispatch.runtime, cause],
    leg,
    sentence: `${counted(cases)} retried ${legName(leg)} after ${CAUSES[cause].after}, which waiting does not cure: ${retries} in vain.`,
    fix: CAUSES[cause].fix,
    cost: costOfWaste(cases, "The retries after the first such failure, and the waits before them."),
  });
}
