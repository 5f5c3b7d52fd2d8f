import { median } from "@/lib/analysis/simulator/numbers";
import { formatDuration } from "@/lib/base/numbers";
import type { Finding } from "@/lib/contract/schemas/finding";
import { type Case, counted, findingOf, UNKNOWN_SPEND } from "./finding";
import { type CostedDispatch, groupsOf, isSome, type Some, staysOnLeg, type Traffic } from "./traffic";

// Even with ±10% jitter only a fifth of waits are within 2% of the median. The chance that 9 of 10 are is 4 in a
// million.
export const FEWEST_WAITS = 10;
const CLOSE = 0.02;
export const SHARE_ALIKE = 0.9;

interface FirstWait extends Case {
  waitMs: number;
}

export function noJitter({ dispatches }: Traffic): Finding[] {
  const groups = groupsOf(dispatches.flatMap(firstWaitIn), ({ dispatch }) => [dispatch.runtime, backoffOf(dispatch)]);
  return groups.flatMap((waits) => {
    const usualMs = median(waits.map(({ waitMs }) => waitMs));
    if (usualMs === null || waits.length < FEWEST_WAITS) return [];
    const alike = waits.filter(({ waitMs }) => Math.abs(waitMs - usualMs) <= CLOSE * usualMs);
    return isSome(alike) && alike.length >= SHARE_ALIKE * waits.length ? [report(alike, usualMs)] : [];
  });
}

/** The wait before the first retry, where the runtime chose it. Later waits differ even with no jitter. */
function firstWaitIn(dispatch: CostedDispatch): FirstWait[] {
  const [first, retry] = dispatch.attempts;
  if (!first || !retry || first.delayMs === null || first.retryAfterMs !== null) return [];
  return staysOnLeg(first, retry) && retry.reason !== "endurance_retry" ? [{ dispatch, waitMs: first.delayMs }] : [];
}

/** Tells apart the deployments of one runtime that declare different schedules. */
function backoffOf({ policy }: CostedDispatch): string {
  return [policy?.preset, policy?.backoff?.initial_ms, policy?.backoff?.jitter].join(" ").trim();
}

function report(cases: Some<FirstWait>, waitMs: number): Finding {
  const [{ dispatch }] = cases;
  const waited = waitMs === 0 ? "did not wait" : `all waited ${formatDuration(waitMs)}`;
  return findingOf(cases, {
    rule: "no_jitter",
    severity: "low",
    subject: [dispatch.runtime, backoffOf(dispatch)],
    sentence: `${counted(cases)} ${waited} before their first retry. With no jitter, requests that fail together come back together.`,
    fix: `${waitMs === 0 ? "Back off, and multiply" : "Multiply"} each wait by a random draw, such as one from 0.5 to 1.`,
    cost: { note: "The record cannot show how much retrying in step prolonged an overload.", spend: UNKNOWN_SPEND },
  });
}
