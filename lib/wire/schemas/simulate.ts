import { z } from "zod";
import { EVIDENCE_KINDS, JUDGED_FIGURES } from "../simulate";
import { fate, figures, mean, sampling, seed, simulatedFigures, snapshot, snapshotName } from "./figures";
import { filterSchema } from "./filter";
import { policyInputSchema, policySchema } from "./policy";
import { checkedElsewhere, each, leg, ms, text, time, whole } from "./values";

export const simulateRequestSchema = z
  .strictObject({
    filter: checkedElsewhere(filterSchema).optional(),
    policy: checkedElsewhere(policyInputSchema).describe("Keys laid over a preset's: `murmur`, unless one is named."),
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
  })
  .meta({ id: "RecordedPolicy" });
export type RecordedPolicy = z.infer<typeof recordedPolicy>;

export const simulateReplySchema = z
  .object({
    dispatches: whole,
    policy: policySchema.describe("The request's policy with every key filled in."),
    recorded_policy: recordedPolicy
      .nullable()
      .describe("Null where the records declare no policy and come from no known runtime."),
    recorded: figures,
    simulated: simulatedFigures,
    evidence: evidence.describe("Adds up to `simulated.attempts`."),
    unsupported_figures: z
      .array(z.enum(JUDGED_FIGURES))
      .describe("Figures that turn too much on unsupported attempts to be predicted. Go by their intervals."),
    legs: z.array(leg).describe("The legs with traffic in the window, busiest first: the choices for a ladder."),
    histogram: z.array(durationBin).describe("In order, on a log scale."),
    changed,
    runs: whole.describe("How many runs the means are over. 1 where the replay is exact."),
    sampling: sampling.nullable(),
    snapshot: snapshot.optional(),
    warnings: z.array(text).describe("Plain sentences."),
  })
  .meta({ id: "SimulateReply" });
export type SimulateReply = z.infer<typeof simulateReplySchema>;
