import Big from "big.js";
import { greatest } from "d3-array";
import type { SimulateReply, WhatIfAttempt, WhatIfReply } from "@/lib/contract/schemas/simulate";
import { usd } from "@/lib/core/ledger/money";
import { OUTCOMES, type Outcome } from "@/lib/core/ledger/words";
import { domainOf, type PolicyInput } from "@/lib/core/retry";
import { retriesCannotHelp } from "./limits/rate-limits";
import { itemAt } from "./numbers";
import { checkedPolicy } from "./policies";
import { FULL_EFFORT, predict, recordedFigures, runsFor } from "./predict";
import type { Picodollars, RecordedDispatch } from "./record/types";
import type { Step } from "./replay/cursor";
import { type Ending, recordedEnding } from "./replay/ending";
import { drawsOf, replayOf, type Visitor } from "./replay/runs";
import { Differences, fateOf } from "./report/changed";
import { figuresOf, histogramOf, Tally } from "./report/figures";
import { limitWarnings, warningsOf } from "./report/warnings";
import { hasFallbacks, rateLimitsOf, recordedPolicyOf, scaleOf, type Window } from "./window";

export const DEFAULT_SEED = 1;
const MOST_LEGS_LISTED = 100;

/** What a policy would have done to a window. */
export function simulate(window: Window, input: PolicyInput, seed = DEFAULT_SEED): SimulateReply {
  const policy = checkedPolicy(input);
  const differences = new Differences();
  const prediction = predict(window, policy, seed, FULL_EFFORT, differences);
  const { simulated, evidence, unsupportedFigures, runs, caveats } = prediction;
  const limits = [...window.model.limits.values()].flatMap((each) => each.limits);
  const rateLimits = rateLimitsOf(window).map((limit, index) => ({
    ...limit,
    retries_cannot_help: retriesCannotHelp(itemAt(limits, index), policy),
  }));
  return {
    dispatches: window.total,
    policy,
    recorded_policy: recordedPolicyOf(window),
    recorded: recordedFigures(window),
    simulated,
    evidence,
    unsupported_figures: unsupportedFigures,
    has_fallbacks: hasFallbacks(window),
    legs: window.model.recording.legs.slice(0, MOST_LEGS_LISTED),
    rate_limits: rateLimits,
    histogram: histogramOf(window.recorded, runs, scaleOf(window)),
    changed: differences.report(runs.length, scaleOf(window)),
    runs: runs.length,
    sampling: window.sampling,
    warnings: [...limitWarnings(rateLimits), ...warningsOf(caveats)],
  };
}

interface TracedRun {
  ending: Ending;
  steps: Step[];
}

/** One dispatch of a window under another policy. The others matter only to what they share with it. */
export function whatIf(
  window: Window,
  dispatch: RecordedDispatch,
  input: PolicyInput,
  seed = DEFAULT_SEED,
): WhatIfReply {
  const policy = checkedPolicy(input);
  const together = replayOf(window.model, window.dispatches, policy, dispatch);
  const replay = together.isCoupled ? together : replayOf(window.model, [dispatch], policy, dispatch);

  const traces: TracedRun[] = [];
  const keep: Visitor = (_, ending, steps) => steps && traces.push({ ending, steps });
  replay.eachCertain(keep);
  const runs = runsFor(window, replay.uncertain, FULL_EFFORT);
  const isRandom = replay.run(drawsOf(seed, 0), keep);
  for (let run = 1; isRandom && run < runs; run++) replay.run(drawsOf(seed, run), keep);

  const endingIn = (outcome: Outcome) => traces.filter(({ ending }) => ending.outcome === outcome);
  const likeliest = greatest(OUTCOMES.map(endingIn), (alike) => alike.length) ?? [];
  const byDuration = likeliest.toSorted((a, b) => a.ending.knownMs - b.ending.knownMs);
  const { ending, steps } = itemAt(byDuration, byDuration.length >> 1);

  const tally = new Tally();
  tally.add(ending);
  const figures = figuresOf([tally, new Tally()], 1);
  const { mostAttempts, sharesTime } = replay;
  const caveats = { policy, dispatches: [dispatch], notes: tally.notes, figures, mostAttempts, sharesTime };
  const shares = OUTCOMES.map((outcome) => [outcome, endingIn(outcome).length / traces.length]);
  return {
    id: dispatch.id,
    policy,
    recorded: fateOf(recordedEnding(dispatch)),
    simulated: { ...fateOf(ending), waiting_ms: figures.waiting_ms, spend_usd: figures.spend_usd },
    attempts: steps.map(attemptOf),
    outcomes: Object.fromEntries(shares),
    runs: traces.length,
    warnings: warningsOf({ ...caveats, sampling: null }),
  };
}

function attemptOf({ evidence, reason, leg, offsetMs, heldMs, answer, delayMs }: Step, ordinal: number): WhatIfAttempt {
  const { settlement, failure } = answer.result;
  return {
    ordinal,
    evidence,
    reason,
    leg,
    offset_ms: offsetMs,
    latency_ms: answer.latencyMs,
    delay_ms: delayMs,
    paced_ms: heldMs > 0 ? heldMs : null,
    retry_after_ms: answer.retryAfterMs,
    settlement,
    domain: failure && domainOf(failure),
    status: failure?.status ?? null,
    cost_usd: dollars(answer.cost),
  };
}

function dollars(cost: Picodollars | null) {
  return cost === null ? null : usd(new Big(cost).times("1e-12"));
}
