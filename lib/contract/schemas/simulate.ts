import { z } from "zod";
import { EVIDENCE_KINDS, JUDGED_FIGURES } from "@/lib/contract/names";
import { OUTCOMES, STOPS } from "@/lib/core/ledger/words";
import { filterSchema } from "./filter";
import { policyInputSchema, policySchema } from "./policy";
import {
  checkedElsewhere,
  dollars,
  domain,
  each,
  leg,
  ms,
  outcome,
  reason,
  settlement,
  stop,
  text,
  time,
  whole,
} from "./values";

// What the simulator's replies share.

/** A count that is a mean over runs, or scaled up from a sample, and so may be fractional. */
export const mean = z.number().min(0);

export const interval = z.tuple([z.number(), z.number()]).meta({
  id: "Interval",
  description:
    "A 90% interval, `[low, high]`. It covers doubt about the model as well as the draws. It is wider where a figure is unsupported.",
});
export type Interval = z.infer<typeof interval>;

const durationFigures = each(["mean", "p50", "p95", "p99"], ms.nullable()).meta({
  id: "DurationFigures",
  description: "Over whole dispatches, waits included. All null where no dispatch has a known duration.",
});
export type DurationFigures = z.infer<typeof durationFigures>;

export const figures = z
  .object({
    failed: mean.describe("Dispatches whose outcome is `failed`. Cancelled and open ones are not among them."),
    outcomes: each(OUTCOMES, mean),
    attempts: mean,
    duration_ms: durationFigures,
    unknown_durations: mean.describe("Dispatches left out of `duration_ms`, for an unknown latency or wait."),
    waiting_ms: ms.nullable().describe("The known waits' sum: a lower bound where `unrecorded_waits` is above 0."),
    unrecorded_waits: mean,
    spend_usd: dollars.nullable().describe("Known spend: a lower bound where `unknown_costs` is above 0."),
    estimated_usd: dollars
      .nullable()
      .describe("A guess at what `spend_usd` leaves out, where there are grounds for one."),
    unknown_costs: mean.describe("Attempts that are unpriced, or that may have been billed and have no usage."),
    stops: each(STOPS, mean).partial(),
  })
  .meta({ id: "Figures", description: "What a set of dispatches came to. Null always means not known." });
export type Figures = z.infer<typeof figures>;

const simulatedFigures = figures
  .extend({
    failed_interval: interval,
    attempts_interval: interval,
    mean_duration_interval: interval.nullable(),
    p95_duration_interval: interval.nullable(),
    p99_duration_interval: interval.nullable(),
    waiting_interval: interval.nullable(),
    spend_interval: z.tuple([dollars, dollars]).nullable(),
  })
  .meta({
    id: "SimulatedFigures",
    description:
      "Means over several runs, so counts may be fractional. With nothing modelled, intervals have no width.",
  });
export type SimulatedFigures = z.infer<typeof simulatedFigures>;

const fate = z
  .object({ outcome, stop: stop.nullable(), attempts: whole, duration_ms: ms.nullable() })
  .meta({ id: "Fate", description: "How one dispatch ended." });
export type Fate = z.infer<typeof fate>;

export const sampling = z
  .object({
    limit: whole.describe("The most dispatches that are replayed."),
    sampled: whole.describe("How many were."),
  })
  .meta({
    id: "Sampling",
    description: "Set where the window is too large to replay whole. Counts and sums are then scaled up to all of it.",
  });
export type Sampling = z.infer<typeof sampling>;

export const snapshotName = z
  .string()
  .min(1)
  .max(100)
  .optional()
  .describe("Any name. Requests that share it and a filter reuse one reading of the record, even as more arrives.");

export const snapshot = z
  .object({
    read_at: time.describe("When the record was read. It moves on if the simulator has had to let that reading go."),
    is_current: z.boolean().describe("False if the dispatches or the prices have changed since."),
  })
  .meta({ id: "Snapshot", description: "Present only where the request names a `snapshot`." });
export type Snapshot = z.infer<typeof snapshot>;

export const seed = z.int().optional().describe("The same request gives the same reply. Default 1.");

const limitFields = {
  ...leg.shape,
  kind: z.enum(["requests", "tokens", "concurrency"]),
  per_minute: z.number().min(0.001).max(1e12).optional().describe("For `requests` and `tokens`."),
  burst: z
    .number()
    .min(0)
    .max(1e15)
    .optional()
    .describe(
      "How many requests or tokens may go at once after a lull. Left out, it lasts as long as the learnt one, or a minute.",
    ),
  concurrent: z.int().min(1).optional().describe("For `concurrency`."),
};
const limitBasis = z.enum(["reported", "inferred", "given"]);

export const rateLimit = z
  .object({
    ...limitFields,
    basis: limitBasis.describe("From replies' headers, from the pattern of refusals, or from the request."),
    algorithm: z
      .enum(["bucket", "slots", "fixed_window", "triggered_window", "weighted_window", "sliding_window"])
      .describe("How it is modelled. A window allows `burst` in each period."),
    refusals_count: z.boolean().describe("Refused attempts use up the limit too."),
    unrecorded_share: z.number().describe("The share of it that traffic outside the record seems to ask for."),
    reproduced: z.boolean().describe("False if the record does not pin it down. What turns on it is unsupported."),
    refused: mean.describe("The recorded attempts that it refused."),
    load: z
      .array(z.object({ at: time, demand: z.number(), capacity: z.number() }))
      .describe(
        "Up to 240 even steps of what first attempts asked for, and what the limit allows: a minute, or at once. A step of several minutes shows its busiest.",
      ),
    retries_cannot_help: z.boolean().describe("Demand stays above capacity for longer than the policy waits."),
  })
  .meta({ id: "RateLimit", description: "A limit of one leg that answers to the traffic sent to it." });
export type RateLimit = z.infer<typeof rateLimit>;

export const givenLimits = z
  .array(
    z
      .looseObject({ ...limitFields, basis: limitBasis.optional() })
      .superRefine((limit, context) => {
        const isSlots = limit.kind === "concurrency";
        const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
        const needed = isSlots ? "concurrent" : "per_minute";
        if (limit[needed] === undefined) refuse(needed, `required for a limit on ${limit.kind}`);
        for (const key of isSlots ? (["per_minute", "burst"] as const) : (["concurrent"] as const)) {
          if (limit[key] !== undefined) refuse(key, `not a setting of a limit on ${limit.kind}`);
        }
      })
      .meta({ id: "RateLimitInput" }),
  )
  .max(100)
  .optional()
  .describe("Limits to use in place of those learnt for their legs. A reply's list can be sent back as it is.");
export type GivenLimit = NonNullable<z.infer<typeof givenLimits>>[number];

export const simulateRequestSchema = z
  .strictObject({
    filter: checkedElsewhere(filterSchema).optional(),
    policy: checkedElsewhere(policyInputSchema).describe("Keys laid over a preset's: `murmur`, unless one is named."),
    rate_limits: givenLimits,
    seed,
    snapshot: snapshotName,
  })
  .meta({
    id: "SimulateRequest",
    examples: [{ filter: { provider: "anthropic" }, policy: { max_retries: 4, backoff: { initial_ms: 2000 } } }],
  });
export type SimulateRequest = z.input<typeof simulateRequestSchema>;

const evidence = each(EVIDENCE_KINDS, mean).meta({
  id: "Evidence",
  description: "Simulated attempts that are in the record, were drawn from nearby traffic, or had nothing near.",
});
export type Evidence = z.infer<typeof evidence>;

const durationBin = z.object({ from_ms: ms, to_ms: ms, recorded: mean, simulated: mean }).meta({
  id: "DurationBin",
  description: "Dispatches that took from `from_ms` up to, but not including, `to_ms`.",
});
export type DurationBin = z.infer<typeof durationBin>;

const changedDispatch = z
  .object({
    id: text,
    session_id: text.nullable(),
    started_at: time,
    leg: leg.nullable().describe("Its first leg. Null if it had no attempt."),
    recorded: fate,
    simulated: fate.describe("One run in which the outcome changed."),
    probability: z.number().describe("The share of runs in which the outcome changed, above 0 and up to 1."),
  })
  .meta({ id: "ChangedDispatch" });
export type ChangedDispatch = z.infer<typeof changedDispatch>;

const changed = z
  .object({
    rescued: mean.describe("Dispatches that did not succeed and now would."),
    lost: mean.describe("Dispatches that succeeded and now would not."),
    rows: z.array(changedDispatch).describe("At most 50, the likeliest first, with both kinds among them."),
  })
  .meta({ id: "Changed" });
export type Changed = z.infer<typeof changed>;

const recordedPolicy = z
  .object({
    policy: policySchema.describe("What most of the dispatches ran under. Send it as `policy` to reproduce them."),
    share: z.number().describe("The share of the dispatches that ran under it, up to 1."),
    inferred: z.boolean().describe("They name no preset and no known runtime, so it is worked out from their retries."),
  })
  .meta({ id: "RecordedPolicy" });
export type RecordedPolicy = z.infer<typeof recordedPolicy>;

export const simulateReplySchema = z
  .object({
    dispatches: whole,
    policy: policySchema.describe("The request's policy with every key filled in."),
    recorded_policy: recordedPolicy
      .nullable()
      .describe("Null where the records declare no policy, come from no known runtime, and show no failure."),
    recorded: figures,
    simulated: simulatedFigures,
    evidence: evidence.describe("Adds up to `simulated.attempts`."),
    unsupported_figures: z
      .array(z.enum(JUDGED_FIGURES))
      .describe("Figures that turn too much on unsupported attempts to be predicted. Go by their intervals."),
    legs: z.array(leg).describe("The legs with traffic in the window, busiest first: the choices for a ladder."),
    has_fallbacks: z.boolean().describe("Whether any dispatch had a leg to fall back to, which a null `ladder` keeps."),
    rate_limits: z.array(rateLimit).describe("Those that the prediction ran through."),
    histogram: z.array(durationBin).describe("In order, on a log scale."),
    changed,
    runs: whole.describe("How many runs the means are over. 1 where the replay is exact."),
    sampling: sampling.nullable(),
    snapshot: snapshot.optional(),
    warnings: z.array(text).describe("Plain sentences."),
  })
  .meta({ id: "SimulateReply" });
export type SimulateReply = z.infer<typeof simulateReplySchema>;

export const whatIfRequestSchema = z
  .strictObject({
    id: text.min(1).describe("The dispatch's."),
    policy: checkedElsewhere(policyInputSchema),
    filter: checkedElsewhere(filterSchema)
      .optional()
      .describe("The window to learn from. Left out, or if it lacks the dispatch, it is the dispatch's day (UTC)."),
    rate_limits: givenLimits,
    seed,
  })
  .meta({ id: "WhatIfRequest", examples: [{ id: "call-1", policy: { max_retries: 0, ladder: [] } }] });
export type WhatIfRequest = z.input<typeof whatIfRequestSchema>;

const attempt = z
  .object({
    ordinal: whole,
    evidence: z.enum(EVIDENCE_KINDS),
    reason,
    leg,
    offset_ms: ms.describe("From the dispatch's start. After an unknown latency or wait, the earliest possible."),
    latency_ms: ms.nullable(),
    delay_ms: ms.nullable().describe("The wait that follows this attempt."),
    paced_ms: ms
      .nullable()
      .describe("How long a pace held it back. After the first attempt, that is part of the wait."),
    retry_after_ms: ms.nullable(),
    settlement,
    domain: domain.nullable(),
    status: whole.nullable(),
    cost_usd: dollars.nullable().describe("Known spend, or null where none of it is known."),
  })
  .meta({ id: "WhatIfAttempt" });
export type WhatIfAttempt = z.infer<typeof attempt>;

export const whatIfReplySchema = z
  .object({
    id: text,
    policy: policySchema,
    recorded: fate,
    simulated: fate
      .extend({ waiting_ms: ms.nullable(), spend_usd: dollars.nullable() })
      .describe("A typical run: of those with the likeliest outcome, the one of median length."),
    attempts: z.array(attempt),
    outcomes: each(OUTCOMES, z.number()).describe("The share of runs that end in each outcome."),
    runs: whole,
    warnings: z.array(text),
  })
  .meta({ id: "WhatIfReply" });
export type WhatIfReply = z.infer<typeof whatIfReplySchema>;

export const progressSchema = z
  .object({
    stage: z.enum(["idle", "reading", "fitting", "replaying", "searching"]),
    done: whole.nullable().describe("The dispatches read, or the policies tried."),
    total: whole.nullable().describe("About how many dispatches there are to read."),
  })
  .meta({ id: "SimulatorProgress" });
export type Progress = z.infer<typeof progressSchema>;
