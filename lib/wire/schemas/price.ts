import { z } from "zod";
import { BUCKETS, type Tier } from "@/lib/pricing/price";
import { dollars, each, text, time, whole } from "./values";

export const ratesSchema = each(BUCKETS, dollars.nullable());

const tiers: z.ZodType<readonly Tier[]> = z.array(
  ratesSchema
    .extend({ above_tokens: whole })
    .meta({ id: "Tier", description: "Rates for the whole attempt, once its prompt is longer than `above_tokens`." }),
);

export const priceReplySchema = z
  .object({
    id: text,
    provider: text.nullable().describe("Null for any provider."),
    model: text,
    effective_from: time.nullable().describe("Null for all time."),
    ...ratesSchema.shape,
    tiers,
  })
  .meta({ id: "Price", description: "Rates are in dollars per million tokens. Null is no rate, which is not free." });
export type PriceReply = z.infer<typeof priceReplySchema>;

export const repricedSchema = z
  .object({ repriced: whole.describe("How many attempts' costs changed.") })
  .meta({ id: "Repriced" });
export type Repriced = z.infer<typeof repricedSchema>;
