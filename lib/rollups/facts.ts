import type { AttemptRow } from "@/lib/db/attempt-rows";
import type { dispatches } from "@/lib/db/schema";

// What rollups need to know of a dispatch. Facts are lists, not objects, since every write stores them as JSON.

export const DISPATCH_FIELDS = [
  ...(["startedAt", "purpose", "runtime", "tags"] as const),
  ...(["outcome", "stop", "stopBasis", "attemptCount"] as const),
] as const;

export const ATTEMPT_FIELDS = [
  ...(["ordinal", "provider", "legModel", "settlement", "domain", "status", "billing", "reason"] as const),
  ...(["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"] as const),
  ...(["knownUsd", "estimatedUsd", "latencyMs", "delayMs"] as const),
] as const;

export type AttemptFacts = Pick<AttemptRow, (typeof ATTEMPT_FIELDS)[number]>;
export type Facts = Pick<typeof dispatches.$inferSelect, (typeof DISPATCH_FIELDS)[number]> & {
  attempts: readonly AttemptFacts[];
};

export function encodeFacts(all: readonly Facts[]): string {
  const listed = all.map((facts) => [
    ...DISPATCH_FIELDS.map((field) => facts[field]),
    facts.attempts.map((attempt) => ATTEMPT_FIELDS.map((field) => attempt[field])),
  ]);
  return JSON.stringify(listed);
}

export function decodeFacts(text: string): Facts[] {
  return (JSON.parse(text) as unknown[][]).map((values) => {
    const facts = named<Facts>(DISPATCH_FIELDS, values);
    facts.attempts = (values.at(-1) as unknown[][]).map((attempt) => named<AttemptFacts>(ATTEMPT_FIELDS, attempt));
    return facts;
  });
}

function named<Shape>(fields: readonly string[], values: readonly unknown[]): Shape {
  const object: Record<string, unknown> = {};
  fields.forEach((field, index) => {
    object[field] = values[index];
  });
  return object as Shape;
}
