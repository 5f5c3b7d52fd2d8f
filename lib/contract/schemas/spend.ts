import { z } from "zod";
import { SPEND_PARTS } from "@/lib/contract/names";
import { GAP_CAUSES } from "@/lib/core/ledger/gap";
import { filterSchema } from "./filter";
import { outcomeCounts, rowFilter, settlementCounts } from "./totals";
import { dollars, each, leg, ms, text, whole } from "./values";

export const fallbackRowSchema = z
  .object({
    from: leg,
    to: leg,
    fallbacks: whole.describe("Moves. A dispatch that made this one on several passes counts each time."),
    ended: settlementCounts.describe("How the last attempt on `to` settled before the dispatch ended or moved on."),
    outcomes: outcomeCounts.describe("How the whole dispatch ended."),
    dispatches: whole,
    dispatches_ended: settlementCounts.describe(
      "The dispatches, by `ended` at the last time that each made this move.",
    ),
    dispatches_failed: whole,
    filter: rowFilter,
  })
  .meta({ id: "FallbackRow", description: "Dispatches that moved from one leg to another." });
export type FallbackRow = z.infer<typeof fallbackRowSchema>;

const partFilter = filterSchema.nullable().describe("Selects exactly these. Null where the filter rules them all out.");

const retryCost = z
  .object({
    attempts: whole,
    known_usd: dollars.nullable(),
    estimated_usd: dollars.nullable(),
    unknown_attempts: whole.describe("Those of the attempts that are unpriced or unreported."),
    waiting_ms: ms.nullable(),
    unrecorded_waits: whole,
    filter: partFilter,
  })
  .meta({
    id: "RetryCost",
    description: "The attempts that did not succeed and were followed by another, and the waits between.",
  });

const fallbackCost = z
  .object({
    attempts: whole,
    known_usd: dollars.nullable(),
    extra_usd: dollars
      .nullable()
      .describe("Their cost, less the same tokens at the first leg's rates. Negative where the fallback was cheaper."),
    uncompared_attempts: whole.describe("Those that `extra_usd` leaves out, since one side could not be priced."),
    filter: partFilter,
  })
  .meta({ id: "FallbackCost", description: "The successes on another leg than their dispatch's first." });

const unknownCause = z
  .enum([...GAP_CAUSES, "no_usage", "cancelled", "unsettled"])
  .describe(
    "`no_price`: the model has none. `no_rate`: its price lacks a bucket that was used. " +
      "`missing_count`: the input or output count is missing. `unread_field`: a count is not understood. " +
      "`unknown_tier`: a tier has no price. `cache_unreported`: its source is silent on cache. " +
      "`cache_lifetime`: a cache write's lifetime is not given. `cache_overlap`: a count may or may not include cache. " +
      "`no_usage`: it succeeded and reported none. " +
      "`cancelled`, `unsettled`: it ended so, and may have been billed.",
  );
export type UnknownCause = z.infer<typeof unknownCause>;

const unknownSpendRow = z
  .object({
    leg,
    cause: unknownCause,
    subject: text.nullable().describe("The model, rate, field, tier or source that the cause is about."),
    attempts: whole,
    tokens: whole.nullable().describe("Reported tokens, in all buckets."),
    estimated_usd: dollars.nullable(),
    filter: rowFilter,
  })
  .meta({ id: "UnknownSpendRow" });
export type UnknownSpendRow = z.infer<typeof unknownSpendRow>;

const cacheSavings = z
  .object({
    attempts: whole,
    cache_read_tokens: whole,
    cache_write_tokens: whole,
    saved_usd: dollars
      .nullable()
      .describe(
        "What those tokens would have cost as fresh input, less their cost. Negative where writes went unread.",
      ),
    unrated_attempts: whole.describe("Those of the attempts that `saved_usd` leaves out, for want of a rate."),
  })
  .meta({ id: "CacheSavings" });

const cacheRow = cacheSavings
  .extend({
    prefix_digest: text.nullable().describe("Null gathers the dispatches that report none."),
    filter: rowFilter,
  })
  .meta({ id: "CacheRow" });
export type CacheRow = z.infer<typeof cacheRow>;

export const spendSchema = z
  .object({
    retries: retryCost,
    fallbacks: fallbackCost,
    unknown: z.array(unknownSpendRow).describe("The most attempts first."),
    cache: z.object({ total: cacheSavings, prefixes: z.array(cacheRow).describe("The 50 that saved or lost most.") }),
  })
  .meta({ id: "Spend" });
export type SpendReply = z.infer<typeof spendSchema>;

const side = z
  .object({
    filter: rowFilter,
    dispatches: whole,
    answers: whole.describe("Attempts that succeeded."),
    known_usd: dollars.nullable(),
    wasted_usd: dollars.nullable(),
    unknown_attempts: whole.describe(
      "Above 0, `known_usd` is a lower bound, and the true change may differ either way.",
    ),
    tokens_per_answer: z.number().nullable(),
    cache_saving: z.number().nullable().describe("The share of the prompts' price that the cache saved."),
    usd_per_million_tokens: z.number().nullable().describe("What the answers' tokens would have cost with no cache."),
  })
  .meta({ id: "SpendSide" });
export type SpendSide = z.infer<typeof side>;

export const spendChangeSchema = z
  .object({
    before: side,
    after: side,
    change_usd: dollars.nullable().describe("In known spend. Null, as `parts` is, where either side has none known."),
    parts: each(SPEND_PARTS, dollars)
      .nullable()
      .describe(
        "They add up to `change_usd` exactly. Each is what its own change adds, after those listed before it. " +
          "`model_mix` includes changes of price, and `other` is the cost of answers that gave no token counts.",
      ),
  })
  .meta({ id: "SpendChange" });
export type SpendChange = z.infer<typeof spendChangeSchema>;
