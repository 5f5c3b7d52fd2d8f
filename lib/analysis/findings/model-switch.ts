import { plural } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { legKey, legName } from "@/lib/core/ledger/leg";
import type { Usd } from "@/lib/core/ledger/money";
import type { Leg } from "@/lib/core/ledger/words";
import { type Brief, type Case, countedSessions, estimateFrom, findingOf } from "./finding";
import { groupsOf, type Some } from "./traffic";

/** A dispatch that a fallback answered with another model than the session's answer before it. */
export interface Switch extends Brief {
  sessionId: string;
  from: Leg;
  to: Leg;
  /** What it paid over the cache's rate for the prompt that the other model had cached. */
  coldCacheUsd: Usd | null;
}

export function modelSwitches(switches: readonly Switch[]): Finding[] {
  const cases = switches.map((dispatch) => ({ dispatch }));
  return groupsOf(cases, ({ dispatch }) => [legKey(dispatch.from), legKey(dispatch.to)]).map(report);
}

function report(cases: Some<Case<Switch>>): Finding {
  const { from, to } = cases[0].dispatch;
  return findingOf(cases, {
    rule: "model_switch",
    severity: "low",
    subject: [from.provider, from.model],
    leg: to,
    sentence: `${countedSessions(cases)} switched midway from ${legName(from)} to ${legName(to)}: ${plural(cases.length, "switch", "switches")}, by a fallback.`,
    fix: "Fall back to the same model at another provider, or keep a session on the model that it moved to. Another model has a cold cache, and cannot replay the first one's thinking blocks.",
    cost: {
      note: "The extra for sending a cached prompt to a cold cache.",
      spend: estimateFrom(cases.map(({ dispatch }) => dispatch.coldCacheUsd)),
    },
    filter: { settlement: "ok" },
  });
}
