import { z } from "zod";
import { count, durationMs, id, instant, optional, word } from "../fields";
import type { Work } from "../receipt/schema";
import type { JsonObject } from "../source";
import { validate } from "../validate";

export const envelopeSchema = z.object({ id, parent_id: optional(id), ts: instant, kind: word });
export const headerSchema = z.object({ session_id: id });

const retrySchema = z.object({
  data: optional(z.object({ attempt: optional(count), delay_ms: optional(durationMs) })),
});

/** A wait: before a retry on one leg, or before a `pass` over the ladder. `number` counts from 1. */
export interface Wait {
  kind: "retry" | "pass";
  number?: number | undefined;
  delayMs?: number | undefined;
}

/** What is kept of a ledger line. Of an `other` line, only its place in the chain. */
export type LedgerLine = { kind: "receipt"; work: Work } | Wait | { kind: "fallback" | "header" | "other" };

export function readActivity(record: JsonObject): LedgerLine {
  const kind = word.safeParse(record.activity_kind).data;
  if (kind === "route_fallback") return { kind: "fallback" };
  if (kind !== "retry") return { kind: "other" };

  const { data } = validate(retrySchema, record);
  const isPass = typeof record.detail === "string" && record.detail.startsWith("step exhausted (");
  return { kind: isPass ? "pass" : "retry", number: data?.attempt, delayMs: data?.delay_ms };
}
