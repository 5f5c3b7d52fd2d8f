import { z } from "zod";
import { OUTCOMES } from "@/lib/ledger/words";
import { EVIDENCE_KINDS } from "../simulate";
import { fate, seed } from "./figures";
import { filterSchema } from "./filter";
import { policyInputSchema, policySchema } from "./policy";
import { checkedElsewhere, dollars, domain, each, leg, ms, reason, settlement, text, whole } from "./values";

export const whatIfRequestSchema = z
  .strictObject({
    id: text.min(1).describe("The dispatch's."),
    policy: checkedElsewhere(policyInputSchema),
    filter: checkedElsewhere(filterSchema)
      .optional()
      .describe("The window to learn from. Left out, or if it lacks the dispatch, it is the dispatch's day (UTC)."),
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
