import { z } from "zod";
import { HELP_VERDICTS } from "@/lib/contract/names";
import { filterSchema } from "./filter";
import { policyInputSchema, policySchema } from "./policy";
import { figures, rateLimit, simulateReplySchema } from "./simulate";
import { checkedElsewhere, text, time, whole } from "./values";

const { dispatches, recorded, simulated, unsupported_figures, recorded_policy, has_fallbacks } =
  simulateReplySchema.shape;

const prediction = z
  .object({
    ...{ dispatches, recorded, simulated, unsupported_figures, recorded_policy, has_fallbacks },
    rate_limits: z.array(rateLimit.omit({ load: true })).max(100),
  })
  .meta({ id: "Prediction", description: "The reply of `POST /simulate` for this policy. These keys of it are kept." });
export type Prediction = z.infer<typeof prediction>;

export const policyChangeSchema = z
  .strictObject({ policy: checkedElsewhere(policyInputSchema), prediction: prediction.nullish() })
  .meta({ id: "NamedPolicyInput", examples: [{ policy: { preset: "openai-6", max_retries: 4 } }] });
export type PolicyChange = z.infer<typeof policyChangeSchema>;

export const namedPolicySchema = z
  .object({ name: text, version: z.int().min(1), policy: policyInputSchema, created_at: time })
  .meta({ id: "NamedPolicy" });
export type NamedPolicy = z.infer<typeof namedPolicySchema>;

export const policyVersionSchema = namedPolicySchema
  .extend({
    prediction: prediction.nullable(),
    filter: filterSchema.describe("Selects the dispatches that ran under it."),
  })
  .meta({ id: "PolicyVersion" });
export type PolicyVersion = z.infer<typeof policyVersionSchema>;

export const policyOutcomeSchema = z
  .object({
    version: whole,
    dispatches: whole.describe("Those that ran under this version."),
    observed: figures.nullable().describe("Null while there are none."),
    former: z
      .object({ policy: policySchema, version: whole.nullable(), simulated, unsupported_figures })
      .nullable()
      .describe("What the version before, or else the policy recorded in the prediction, would have done with them."),
    verdict: z.enum(HELP_VERDICTS).describe("On failures, against the former policy."),
    against_prediction: z
      .enum(["as_predicted", "better", "worse"])
      .nullable()
      .describe("On the share that failed. Null with no prediction, or too little traffic."),
    warnings: z.array(text),
  })
  .meta({ id: "PolicyOutcome" });
export type PolicyOutcome = z.infer<typeof policyOutcomeSchema>;
