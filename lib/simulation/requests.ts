import { z } from "zod";
import type { PolicyInput } from "@/lib/retry";
import type { FilterInput } from "@/lib/wire/filter";
import { SEARCH_RUNTIMES } from "@/lib/wire/simulate";

// `parseFilter` and the retry core check what is inside these two, and name the key at fault.
const anObject = z.record(z.string(), z.unknown());
const filter = anObject.transform((keys) => keys as FilterInput).default({});
const policy = anObject.transform((keys) => keys as PolicyInput);

const seed = z.int().optional();

export const simulateSchema = z.strictObject({ filter, policy, seed });

export const searchSchema = z.strictObject({
  filter,
  limits: z
    .strictObject({ p95_ms: z.number().positive().optional(), spend_increase: z.number().min(-1).optional() })
    .optional(),
  runtime: z.enum(SEARCH_RUNTIMES).optional(),
  seed,
});

export const whatIfSchema = z.strictObject({ id: z.string().min(1), policy, filter: filter.optional(), seed });
