import type { z } from "zod";
import { DETAIL_FIELDS } from "@/lib/contract/schemas/receipt";
import { RecordError, validate } from "@/lib/contract/schemas/validate";
import { type AttemptDetails, byKey, byName } from "@/lib/core/ledger/details";
import { isFields, type RawUsage, rawUsageOf } from "@/lib/core/ledger/raw-usage";
import type { AttemptDraft } from "@/lib/core/ledger/settle";
import type { BodyContext, JsonObject } from "@/lib/formats/source";

// A record's first digest, and the id of one that has none, cover what `receiptSchema` reads, so that schema cannot
// change. All that a receipt has gained since is read here, and has a digest of its own.

/** What an attempt says beyond the fields of `receiptSchema`. Undefined where it says nothing more. */
export type Details = Pick<AttemptDraft, keyof AttemptDetails | "rawUsage"> | undefined;

const OWN_COUNTS = new Set([
  "input_tokens",
  "output_tokens",
  "cache_read_input_tokens",
  "cache_creation_input_tokens",
  "cache_creation_1h_input_tokens",
  "reasoning_tokens",
]);

/** The details of each attempt of a record that `receiptSchema` took, or undefined if none has any. */
export function detailsIn(record: JsonObject, warn: BodyContext["warn"]): Details[] | undefined {
  const details = (record.attempts as JsonObject[]).map((attempt, index) =>
    detailsOf(attempt, (path, message) => warn(`attempts.${index}.${path}`, message)),
  );
  return details.some(Boolean) ? details : undefined;
}

function detailsOf(attempt: JsonObject, warn: BodyContext["warn"]): Details {
  // A bad value does not cost the receipt, which was taken before these fields had a meaning.
  function read({ name }: { name: string }): unknown {
    try {
      return attempt[name] == null ? undefined : validate(DETAIL_FIELDS[name] as z.ZodType, attempt[name]);
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
      warn(name, `left out: ${error.message}`);
      return undefined;
    }
  }
  const details = Object.assign(byKey(read), {
    rawUsage: rawUsageOf(attempt.raw_usage) ?? foreignUsage(attempt.usage),
  });
  return Object.values(details).some((value) => value !== undefined) ? details : undefined;
}

/** A usage that needs reading. One that gives an output count, and nothing but Legwork's own fields, does not. */
export function foreignUsage(usage: unknown): RawUsage | undefined {
  if (!isFields(usage)) return undefined;
  const isOwn = (fields: object) => Object.keys(fields).every((key) => OWN_COUNTS.has(key));
  if (usage.output_tokens !== undefined && isOwn(usage)) return undefined;
  const raw = rawUsageOf(usage);
  return raw && !(usage.output_tokens !== undefined && isOwn(raw)) ? raw : undefined;
}

/** Adds to a record's kept fields those that its attempts' details are read from. */
export function withKeptDetails(kept: JsonObject, record: JsonObject): JsonObject {
  const given = record.attempts as JsonObject[];
  const attempts = (kept.attempts as JsonObject[]).map((attempt, index) => {
    const details = detailsOf(given[index] ?? {}, () => undefined);
    return details ? { ...attempt, ...byName((_, key) => details[key]), raw_usage: details.rawUsage } : attempt;
  });
  return { ...kept, attempts };
}
