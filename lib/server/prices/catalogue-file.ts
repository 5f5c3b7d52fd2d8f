import type { MatchLogic } from "@pydantic/genai-prices";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { digestOf } from "@/lib/base/digest";
import { formatInstant } from "@/lib/base/units";
import type { CatalogueReply } from "@/lib/contract/schemas/price";
import { BUNDLED } from "@/lib/core/pricing/catalogue";
import type { Database } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { catalogues } from "@/lib/server/db/schema";
import { markFallbacksStale } from "@/lib/server/rollups/stale";
import { IS_NEWER } from "./store";

export const MAX_CATALOGUE_BYTES = 16 * 2 ** 20;

const label = z.string().min(1).max(256);
const rate = z.number().min(0).max(1e9);

/** A repeated group, or many repeats in a row, can make one match take for ever. The catalogue has neither. */
const pattern = label.refine((source) => {
  if (/\)[*+{]/.test(source) || source.split(/[*+{]/).length > 6) return false;
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, "expected a regular expression with no repeated group and at most five repeats");

const leaf = z.union([
  z.object({ equals: label }),
  z.object({ starts_with: label }),
  z.object({ ends_with: label }),
  z.object({ contains: label }),
  z.object({ regex: pattern }),
]);

function rules(depth: number): z.ZodType<MatchLogic> {
  if (depth === 0) return leaf;
  const inner = z.array(rules(depth - 1));
  return z.union([leaf, z.object({ or: inner }), z.object({ and: inner })]);
}
const match = rules(4);

const prices = z.record(
  label,
  z.union([rate, z.object({ base: rate, tiers: z.array(z.object({ start: z.int().min(0), price: rate })).max(16) })]),
);
const timeOfDay = z.string().regex(/^\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/);
// Strict, because a price with a condition that Legwork dropped would apply where it should not.
const constraint = z.strictObject({ type: label.optional() });
const conditional = z.object({
  constraint: z
    .union([
      constraint.extend({ start_date: z.iso.date() }),
      constraint.extend({ start_time: timeOfDay, end_time: timeOfDay }),
    ])
    .optional(),
  prices,
});

const model = z.object({
  id: label,
  match,
  prices: z.union([z.array(conditional).min(1), prices]),
  price_variants: z.array(conditional.extend({ when: z.record(label, z.unknown()) })).optional(),
});

/** The `data.json` that genai-prices publishes, cut down to what prices an attempt. */
export const catalogueFileSchema = z
  .array(
    z.object({
      id: label,
      provider_match: match.optional(),
      model_match: match.optional(),
      fallback_model_providers: z.array(label).optional(),
      models: z.array(model),
    }),
    "expected the list of providers in genai-prices' data.json",
  )
  .min(1, "expected the list of providers in genai-prices' data.json, got an empty one");

/** Keeps a catalogue for the attempts that arrive from now on, or with null, goes back to the bundled one. */
export function setCatalogue(
  db: Database,
  projectId: number,
  providers: z.output<typeof catalogueFileSchema> | null,
): Promise<CatalogueReply> {
  return writeProject(db, projectId, "alone", async (tx) => {
    await tx.delete(catalogues).where(eq(catalogues.projectId, projectId));
    if (providers) {
      const text = JSON.stringify(providers);
      await tx.insert(catalogues).values({ projectId, digest: digestOf(text), loadedAt: Date.now(), providers: text });
    }
    await markFallbacksStale(tx, projectId);
    return catalogueReply(tx, projectId);
  });
}

export async function catalogueReply(db: Database, projectId: number): Promise<CatalogueReply> {
  const [loaded] = await db
    .select({ at: catalogues.loadedAt, inUse: IS_NEWER })
    .from(catalogues)
    .where(eq(catalogues.projectId, projectId));
  const loadedAt = loaded?.inUse ? formatInstant(loaded.at) : null;
  return { source: loadedAt ? "loaded" : "bundled", date: loadedAt?.slice(0, 10) ?? BUNDLED.date, bundled: BUNDLED };
}
