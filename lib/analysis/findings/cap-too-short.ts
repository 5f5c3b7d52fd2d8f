import { formatDuration, plural } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { legName, legOf } from "@/lib/core/ledger/leg";
import { wholePolicyOf } from "@/lib/core/ledger/stop";
import type { PolicyInput } from "@/lib/core/retry";
import { type Case, counted, durationRange, failedAmong, findingOf, spendOn } from "./finding";
import {
  type CostedAttempt,
  type CostedDispatch,
  groupsOf,
  highest,
  legKeyOf,
  type Some,
  type Traffic,
} from "./traffic";

/** A request for up to this many times the cap is a near miss. To refuse far longer ones is what a cap is for. */
const NEAR = 2;

interface Refusal extends Case {
  attempt: CostedAttempt;
  askedMs: number;
  capMs: number;
}

export function capTooShort({ dispatches }: Traffic): Finding[] {
  const refusals = dispatches.flatMap(refusalIn).sort((a, b) => a.askedMs - b.askedMs);
  return groupsOf(refusals, ({ dispatch, attempt, capMs }) => [dispatch.runtime, legKeyOf(attempt), capMs])
    .filter(([nearest]) => isNear(nearest))
    .map(report);
}

function refusalIn(dispatch: CostedDispatch): Refusal[] {
  const attempt = dispatch.attempts.at(-1);
  if (dispatch.stop !== "retry_after" || attempt?.retryAfterMs == null) return [];
  const capMs = (wholePolicyOf(dispatch) ?? dispatch.policy)?.retry_after?.max_ms;
  const askedMs = attempt.retryAfterMs;
  return capMs != null && askedMs > capMs ? [{ dispatch, attempt, askedMs, capMs }] : [];
}

function isNear({ askedMs, capMs }: Refusal): boolean {
  return askedMs <= NEAR * capMs;
}

function report(refusals: Some<Refusal>): Finding {
  const cases = refusals.filter(isNear) as Some<Refusal>;
  const [{ dispatch, attempt, askedMs, capMs }] = cases;
  const leg = legOf(attempt);
  const enoughMs = highest(cases, (refusal) => refusal.askedMs).askedMs;
  const longestMs = highest(refusals, (refusal) => refusal.askedMs).askedMs;
  const others = refusals.length - cases.length;
  const forOthers =
    others > 0 ? ` The cap also refused ${plural(others, "longer wait")}, of up to ${formatDuration(longestMs)}.` : "";
  const newCapMs = Math.ceil(enoughMs / 1000) * 1000;
  return findingOf(cases, {
    rule: "cap_too_short",
    severity: "medium",
    subject: [dispatch.runtime, capMs],
    leg,
    sentence: `${counted(cases)} gave up when ${legName(leg)} asked for a wait of ${durationRange(askedMs, enoughMs)}, just over the cap of ${formatDuration(capMs)}.`,
    fix: `Raise the cap on Retry-After to ${formatDuration(newCapMs)}.${forOthers}`,
    cost: {
      note: "The dispatches that gave up, and what they had spent by then.",
      spend: spendOn(cases.flatMap((refusal) => refusal.dispatch.attempts)),
      failed_dispatches: failedAmong(cases),
    },
    ...withCap(dispatch, newCapMs),
  });
}

/** Only a policy that is known whole can be run again with one setting changed. */
function withCap(dispatch: CostedDispatch, capMs: number): { suggested_policy?: PolicyInput } {
  const preset = wholePolicyOf(dispatch)?.preset;
  const { policy } = dispatch;
  return preset
    ? { suggested_policy: { ...policy, preset, retry_after: { ...policy?.retry_after, max_ms: capMs } } }
    : {};
}
