import { z } from "zod";
import { FINDING_RULES, type FindingRule, MOST_FINDINGS_OF_A_RULE, SEVERITIES } from "@/lib/contract/names";
import { filterSchema } from "./filter";
import { policyInputSchema } from "./policy";
import { spendChangeSchema } from "./spend";
import { dollars, leg, ms, text, time, whole } from "./values";

const amountBasis = z.enum(["exact", "at_least", "estimate"]).meta({
  id: "AmountBasis",
  description: "`at_least`: a part is not known. `estimate`: worked out from rates, and no part of known spend.",
});

const cost = z
  .object({
    note: text.describe("What the amounts are the cost of, or why they are unknown."),
    spend: z.object({ usd: dollars.nullable(), basis: amountBasis }),
    time: z.object({ ms: ms.nullable(), basis: amountBasis }).optional(),
    failed_dispatches: whole.optional(),
  })
  .meta({ id: "FindingCost", description: "A null amount is unknown. The rule does not measure an absent one." });
export type FindingCost = z.infer<typeof cost>;

const spell = z
  .object({
    began_at: time.describe("The start of its first failed attempt."),
    ended_at: time.describe("The end of its last failed attempt."),
    recovered: z.boolean().describe("False if the leg has not been seen to succeed since: the outage may be going on."),
    dispatches: whole,
  })
  .meta({ id: "OutageSpell" });
export type OutageSpell = z.infer<typeof spell>;

const evidence = z
  .object({
    filter: filterSchema.describe("Selects exactly the finding's dispatches."),
    dispatch_ids: z.array(text).describe("The plainest examples."),
  })
  .meta({ id: "FindingEvidence" });

const finding = z
  .object({
    id: text.describe("Names the rule and its subject, and is unique within a reply."),
    rule: z.enum(FINDING_RULES),
    severity: z.enum(SEVERITIES),
    sentence: text,
    fix: text,
    leg: leg.nullable().describe("Null where it is not about one leg."),
    dispatches: whole.describe("How many dispatches show it."),
    first_at: time.describe("The start of the first of them."),
    last_at: time.describe("The start of the last of them."),
    cost,
    evidence,
    spells: z.array(spell).optional().describe("For an outage: when, the worst first."),
    change: spendChangeSchema.optional().describe("For a jump in spend: its two sides, and why it rose."),
    suggested_policy: policyInputSchema.optional().describe("The recorded policy with the fix applied."),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof finding>;

export const findingsSchema = z
  .object({
    rows: z.array(finding).describe(`Most important first, and at most ${MOST_FINDINGS_OF_A_RULE} of each rule.`),
    omitted: z
      .array(z.object({ rule: z.enum(FINDING_RULES), count: whole }))
      .describe("For each rule that found more than `rows` holds, how many more. A narrower filter reaches them."),
    dispatches_read: whole.describe("How many dispatches were judged."),
    truncated: z
      .boolean()
      .describe("A rule had more suspects than it could read. Its counts are whole only from `read_from` on."),
    read_from: time.nullable().describe("The start of the oldest dispatch from which on none was left out."),
  })
  .meta({ id: "Findings" });
export type FindingsReply = z.infer<typeof findingsSchema>;

/** The rule that is being checked, and how many of them have been. */
export interface FindingsProgress {
  rule: FindingRule;
  done: number;
  total: number;
}
