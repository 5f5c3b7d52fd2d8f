import { eventSource } from "./event/source";
import { murmurSource } from "./murmur/source";
import { otlpSource } from "./otlp/source";
import { receiptSource } from "./receipt/source";
import { roderSource } from "./roder/source";
import type { Source } from "./source";
import { vakyarthaSource } from "./vakyartha/source";
import { xenoSource } from "./xeno/source";

/** The first to recognise a record reads it. Receipts and events come first, since they may have any other fields. */
export const SOURCES: readonly Source[] = [
  receiptSource,
  eventSource,
  otlpSource,
  murmurSource,
  vakyarthaSource,
  roderSource,
  xenoSource,
];

export function sourceNamed(name: string): Source | undefined {
  return SOURCES.find((source) => source.name === name);
}
