import { type Column, type SQL, sql } from "drizzle-orm";
import type { AttemptRow } from "@/lib/server/db/attempt-rows";
import { attempts, dispatches } from "@/lib/server/db/schema";

// What rollups need to know of a dispatch. Facts are lists, not objects, since every write stores them as JSON.

export const DISPATCH_FIELDS = [
  ...(["startedAt", "purpose", "runtime", "tags"] as const),
  ...(["outcome", "stop", "stopBasis", "attemptCount", "retriesHidden"] as const),
] as const;

export const ATTEMPT_FIELDS = [
  ...(["ordinal", "provider", "legModel", "settlement", "domain", "status", "billing", "reason"] as const),
  ...(["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"] as const),
  ...(["knownUsd", "estimatedUsd", "latencyMs", "delayMs", "retryAfterMs", "pacedMs"] as const),
  ...(["firstTokenMs", "startedAt", "timeBasis"] as const),
] as const;

export type AttemptFacts = Pick<AttemptRow, (typeof ATTEMPT_FIELDS)[number]>;
export type Facts = Pick<typeof dispatches.$inferSelect, (typeof DISPATCH_FIELDS)[number]> & {
  attempts: readonly AttemptFacts[];
};

/** A dispatch that was added, or with the sign -1 removed. */
export interface Change {
  facts: Facts;
  sign: number;
  upkeep: boolean;
}

export function encodeFacts(all: readonly Facts[]): string {
  const listed = all.map((facts) => [
    ...DISPATCH_FIELDS.map((field) => facts[field]),
    facts.attempts.map((attempt) => ATTEMPT_FIELDS.map((field) => attempt[field])),
  ]);
  return JSON.stringify(listed);
}

export function decodeFacts(text: string): Facts[] {
  return (JSON.parse(text) as unknown[][]).map((listed) => {
    const attempts = (listed.at(-1) as unknown[][]).map((attempt) => named<AttemptFacts>(ATTEMPT_FIELDS, attempt));
    return Object.assign(named<Facts>(DISPATCH_FIELDS, listed), { attempts });
  });
}

export function named<Shape>(fields: readonly string[], values: readonly unknown[]): Shape {
  const facts: Record<string, unknown> = {};
  for (const [index, field] of fields.entries()) facts[field] = values[index];
  return facts as Shape;
}

/** As `encodeFacts` writes it: a time in epoch milliseconds, and dollars as text. */
function encoded(column: Column): SQL {
  if (column.getSQLType().startsWith("timestamp")) return sql`(extract(epoch from ${column}) * 1000)::bigint`;
  return column.getSQLType().startsWith("numeric") ? sql`${column}::text` : sql`${column}`;
}

const listOf = (columns: readonly Column[]) => sql.join(columns.map(encoded), sql`, `);

/** Over rows of `dispatches`, an aggregate that gives their facts in the form that `decodeFacts` reads. */
export const STORED_FACTS = sql<string>`coalesce(json_agg(json_build_array(
  ${listOf(DISPATCH_FIELDS.map((field) => dispatches[field]))},
  array(
    select json_build_array(${listOf(ATTEMPT_FIELDS.map((field) => attempts[field]))}) from attempts
    where attempts.project_id = dispatches.project_id and attempts.dispatch_id = dispatches.id
  )))::text, '[]')`;
