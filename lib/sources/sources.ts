import { eventSource } from "./event/source";
import { murmurSource } from "./murmur/source";
import { receiptSource } from "./receipt/source";
import type { Source } from "./source";
import { vakyarthaSource } from "./vakyartha/source";

/** The first to recognise a record reads it. Trace and ledger lines have `attempts` too, so receipts come after. */
export const SOURCES: readonly Source[] = [murmurSource, vakyarthaSource, receiptSource, eventSource];

export function sourceNamed(name: string): Source | undefined {
  return SOURCES.find((source) => source.name === name);
}
