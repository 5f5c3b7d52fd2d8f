import { pairs } from "d3-array";
import { plural } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import type { Dispatch } from "@/lib/core/ledger/dispatch";
import { legOf } from "@/lib/core/ledger/leg";
import { decide, type Failure, type Policy, type PolicyInput, resolvePolicy } from "@/lib/core/retry";
import { costOfWaste, counted, findingOf, type Waste } from "./finding";
import { type CostedDispatch, declaredPolicyOf, groupsOf, type Some, staysOnLeg, type Traffic } from "./traffic";

interface Stacked extends Waste {
  /** The first limit that it passed. */
  limit: Excess["limit"];
}

export function stackedRetries({ dispatches }: Traffic): Finding[] {
  const cases = dispatches.flatMap(stackedIn).sort((a, b) => b.wasted.length - a.wasted.length);
  return groupsOf(cases, ({ dispatch }) => dispatch.runtime).map(report);
}

function stackedIn(dispatch: CostedDispatch): Stacked[] {
  const excess = excessOf(dispatch);
  const [first] = excess;
  if (!first) return [];
  return [{ dispatch, limit: first.limit, wasted: excess.flatMap(({ ordinal }) => dispatch.attempts[ordinal] ?? []) }];
}

function report(cases: Some<Stacked>): Finding {
  const [{ dispatch, limit }] = cases;
  const worst = `${plural(dispatch.attempts.length, "attempt")} under ${inWords(limit, declaredPolicyOf(dispatch))}`;
  return findingOf(cases, {
    rule: "stacked_retries",
    severity: "high",
    subject: [dispatch.runtime],
    sentence: `${counted(cases)} made more attempts than the declared policy allows: ${cases.length > 1 ? "at worst " : ""}${worst}.`,
    fix: "Two layers are probably retrying, and their counts multiply. Keep one: set the SDK's own retries to 0, or remove the loop around it.",
    cost: costOfWaste(cases, "The attempts beyond the policy, and the waits before them."),
  });
}

function inWords(limit: Excess["limit"], { max_retries, attempt_ceiling, endurance }: PolicyInput): string {
  if (limit === "attempt_ceiling") return `a ceiling of ${attempt_ceiling}`;
  if (limit === "max_retries") return `a limit of ${max_retries} ${max_retries === 1 ? "retry" : "retries"} a leg`;
  return endurance?.passes
    ? `a limit of ${plural(endurance.passes, "further pass", "further passes")}`
    : "a single pass";
}

const RETRYABLE: Failure = { status: 503 };
const ENDLESS_PASSES = { passes: Number.MAX_SAFE_INTEGER };

/** The declared limits on attempts, and nothing else that could stop a dispatch. An unknown limit is no limit. */
function limitsOf({ max_retries = null, attempt_ceiling = null, endurance }: PolicyInput): Policy {
  return resolvePolicy({
    max_retries,
    attempt_ceiling,
    endurance: endurance === null ? null : { ...ENDLESS_PASSES, ...endurance },
  });
}

interface Excess {
  ordinal: number;
  /** The key of the policy that forbids it. */
  limit: "max_retries" | "endurance" | "attempt_ceiling";
}

/**
 * Checks each recorded step against the retry core, and returns the attempts before which the core would have stopped.
 */
function excessOf(dispatch: Dispatch): Excess[] {
  if (dispatch.policy === null || dispatch.attempts.length < 2) return [];
  const declared = declaredPolicyOf(dispatch);
  const limits = limitsOf(declared);
  const excess: Excess[] = [];
  /** The attempts made on each leg, by its place in the ladder. */
  let made = [1];
  let [place, passes] = [0, 0];

  for (const [attempt, next] of pairs(dispatch.attempts)) {
    const isPass = next.reason === "endurance_retry";
    if (isPass) place = 0;
    else if (!staysOnLeg(attempt, next)) place += 1;
    // Only a pass that the policy declares gives each leg its retries anew.
    if (isPass && declared.endurance !== undefined) made = [];
    const before = made[place] ?? 0;
    const [isRetry, retries] = [before > 0, Math.max(0, before - 1)];
    // The core is offered only the kind of step that was taken, so that it cannot allow it as another kind.
    const policy = { ...limits, ...(isRetry ? { endurance: null } : { max_retries: 0 }) };
    const legs = isRetry || isPass ? [legOf(attempt)] : [legOf(attempt), legOf(next)];
    const state = { legs, legIndex: 0, retries, passes, attempts: next.ordinal, deadlineAtMs: null };
    const decision = decide(policy, state, RETRYABLE, { nowMs: 0 }, 0);

    if (decision.action === "stop") {
      const ownLimit = isRetry ? "max_retries" : "endurance";
      excess.push({ ordinal: next.ordinal, limit: decision.stop === "attempt_ceiling" ? "attempt_ceiling" : ownLimit });
    }
    made[place] = before + 1;
    if (isPass) passes += 1;
  }
  return excess;
}
