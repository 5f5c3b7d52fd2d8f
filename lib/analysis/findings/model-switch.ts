import { pairs } from "d3-array";
import { plural } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { legName, legOf } from "@/lib/core/ledger/leg";
import { promptTokens } from "@/lib/core/ledger/usage";
import { type Case, coldCacheUsd, countedSessions, estimateFrom, findingOf } from "./finding";
import {
  answerOf,
  type CostedAttempt,
  type CostedDispatch,
  groupsOf,
  legKeyOf,
  type Some,
  type Traffic,
  threadsOf,
} from "./traffic";

interface Switch extends Case {
  before: CostedAttempt;
  after: CostedAttempt;
}

export function modelSwitch({ dispatches, unfiltered }: Traffic): Finding[] {
  const selected = new Set(dispatches.map(({ id }) => id));
  const cases = threadsOf(unfiltered)
    .flatMap(switchesIn)
    .filter(({ dispatch }) => selected.has(dispatch.id));
  return groupsOf(cases, ({ before, after }) => [legKeyOf(before), legKeyOf(after)]).map(report);
}

/**
 * Only a fallback within a dispatch is a switch. A program that asks for several models does so by design, so the
 * answers for each model that it asks for are followed apart.
 */
function switchesIn(thread: Some<CostedDispatch>): Switch[] {
  const answers = thread.flatMap((dispatch) => {
    const [first, attempt] = [dispatch.attempts[0], answerOf(dispatch)];
    if (first?.model == null || attempt?.model == null) return [];
    return [{ dispatch, attempt, asked: legOf(first).model, model: legOf(attempt).model }];
  });
  return groupsOf(answers, ({ asked }) => asked)
    .flatMap((alike) => pairs(alike))
    .filter(([before, after]) => after.model !== before.model && after.model !== after.asked)
    .map(([before, after]) => ({ dispatch: after.dispatch, before: before.attempt, after: after.attempt }));
}

function report(cases: Some<Switch>): Finding {
  const [from, to] = [legOf(cases[0].before), legOf(cases[0].after)];
  return findingOf(cases, {
    rule: "model_switch",
    severity: "low",
    subject: [from.provider, from.model],
    leg: to,
    sentence: `${countedSessions(cases)} switched midway from ${legName(from)} to ${legName(to)}: ${plural(cases.length, "switch", "switches")}, by a fallback.`,
    fix: "Fall back to the same model at another provider, or keep a session on the model that it moved to. Another model has a cold cache, and cannot replay the first one's thinking blocks.",
    cost: {
      note: "The extra for sending a cached prompt to a cold cache.",
      spend: estimateFrom(cases.map(({ before, after }) => coldCacheUsd(after, cachedTokens(before)))),
    },
    filter: { settlement: "ok" },
  });
}

/** An attempt that used the cache leaves its whole prompt there. */
function cachedTokens({ usage }: CostedAttempt): number | null {
  return usage && (usage.cacheRead || usage.cacheWrite) ? promptTokens(usage) : null;
}
