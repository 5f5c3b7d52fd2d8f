import { z } from "zod";
import { mapRates, type ProjectPrice } from "@/lib/pricing/price";
import { count, instant, money, name, optional } from "@/lib/sources/fields";

const MAX_TIERS = 16;

const rates = {
  input: money,
  output: money,
  cache_read: optional(money),
  cache_write: optional(money),
  cache_write_1h: optional(money),
};

// A price sheet gives a day, not an instant.
const dayOrInstant = z
  .unknown()
  .meta({ type: ["string", "number"] })
  .transform((value) => (z.iso.date().safeParse(value).success ? `${value}T00:00:00Z` : value))
  .pipe(instant);

const tiers = z
  .array(z.strictObject({ above_tokens: count, ...rates }))
  .max(MAX_TIERS)
  .refine(
    (list) => new Set(list.map((tier) => tier.above_tokens)).size === list.length,
    "two tiers have the same above_tokens",
  );

/** Strict, because a misspelled rate would otherwise leave its bucket unpriced without a word. */
export const priceSchema = z
  .strictObject({
    id: z.unknown().optional().describe("Ignored, so that a listed price can be sent back as it is."),
    provider: optional(name).describe("Left out, any provider."),
    model: name.pipe(z.string().min(1)),
    effective_from: optional(dayOrInstant).describe("A date (midnight UTC), RFC 3339 or epoch milliseconds."),
    ...rates,
    tiers: optional(tiers).describe("Rates for the whole attempt, once its prompt is longer than `above_tokens`."),
  })
  .meta({
    id: "PriceInput",
    description: "Rates are in dollars per million tokens. One that is left out is unknown, not free.",
    examples: [
      { provider: "acme", model: "acme-4", effective_from: "2026-08-01", input: 3, output: 15, cache_read: "0.3" },
    ],
  })
  .transform(
    (given): Omit<ProjectPrice, "id"> => ({
      provider: given.provider ?? null,
      model: given.model,
      effectiveFrom: given.effective_from ?? null,
      ...mapRates((bucket) => given[bucket] ?? null),
      tiers: (given.tiers ?? []).map((tier) => ({
        above_tokens: tier.above_tokens,
        ...mapRates((bucket) => tier[bucket] ?? null),
      })),
    }),
  );
