import { formatCount } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { type Case, coldCacheUsd, counted, countedSessions, estimateFrom, findingOf } from "./finding";
import { answerOf, type CostedDispatch, groupsOf, type Some, type Traffic, threadsOf } from "./traffic";

// A prefix changes now and then for good reason: a new tool, a compaction, a release.
const FEWEST_CHANGES = 4;
const SHARE_CHANGED = 0.5;

export function prefixChurn({ dispatches }: Traffic): Finding[] {
  const cases = threadsOf(dispatches.filter(({ prefixDigest }) => prefixDigest)).flatMap(churnIn);
  return groupsOf(cases, ({ dispatch }) => dispatch.runtime).map(report);
}

/** Only a prefix that is new to the thread is a change: a few that take turns all stay in the cache. */
function churnIn(thread: Some<CostedDispatch>): Case[] {
  const changes = groupsOf(thread, ({ prefixDigest }) => prefixDigest).slice(1);
  const churns = changes.length >= Math.max(FEWEST_CHANGES, SHARE_CHANGED * (thread.length - 1));
  return churns ? changes.map(([dispatch]) => ({ dispatch })) : [];
}

function report(cases: Some<Case>): Finding {
  const amounts = cases.map(({ dispatch }) => {
    const answer = answerOf(dispatch);
    return answer ? coldCacheUsd(answer, dispatch.prefixTokens) : null;
  });
  const unknown = amounts.filter((amount) => amount === null).length;
  const gaps = unknown > 0 ? ` Its size or a rate is unknown for ${formatCount(unknown)} of these.` : "";
  return findingOf(cases, {
    rule: "prefix_churn",
    severity: "medium",
    subject: [cases[0].dispatch.runtime],
    sentence: `The prompt prefix keeps changing in ${countedSessions(cases)}: ${counted(cases)} each sent a new one, which no cache could hold.`,
    fix: "Move whatever varies, such as the time or an id, to the end of the prompt, and keep the tools in a fixed order.",
    cost: {
      note: `The extra over reading the prefix from a cache.${gaps}`,
      spend: estimateFrom(amounts),
    },
  });
}
