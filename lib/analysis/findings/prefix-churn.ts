import Big from "big.js";
import { formatCount } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { type Usd, usd } from "@/lib/core/ledger/money";
import { type Case, counted, countedSessions, estimateFrom, findingOf } from "./finding";
import { type CostedAttempt, type CostedDispatch, groupsOf, type Some, type Traffic } from "./traffic";

// A prefix changes now and then for good reason: a new tool, a compaction, a release.
export const FEWEST_CHANGES = 4;
const SHARE_CHANGED = 0.5;

export function prefixChurn({ dispatches }: Traffic): Finding[] {
  // Different purposes have prompts of their own by design.
  const prefixed = dispatches.filter(({ sessionId, prefixDigest }) => sessionId !== null && prefixDigest);
  const cases = groupsOf(prefixed, ({ sessionId, purpose }) => [sessionId, purpose]).flatMap(churnIn);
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
    const answer = dispatch.outcome === "ok" ? dispatch.attempts.at(-1) : undefined;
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

/** What an attempt paid over the cache's rate for up to `tokens` of its prompt. Null where that cannot be told. */
function coldCacheUsd({ usage, cost }: CostedAttempt, tokens: number | null): Usd | null {
  const rate = cost.billing === "released" ? null : cost.rate;
  if (tokens === null || usage?.input == null || rate?.input == null || rate.cache_read === null) return null;

  // A cache holds a prompt from its start: first comes what was read, then what was written, then the rest.
  const missed = Math.max(0, tokens - (usage.cacheRead ?? 0));
  const written = Math.min(missed, usage.cacheWrite ?? 0);
  const fresh = Math.min(missed - written, usage.input);
  const paid = new Big(rate.cache_write ?? rate.input).times(written).plus(new Big(rate.input).times(fresh));
  return usd(paid.minus(new Big(rate.cache_read).times(written + fresh)).div(1_000_000));
}
