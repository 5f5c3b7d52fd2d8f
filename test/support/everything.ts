import { CAPTURES, capture, oneByOne } from "./captures";
import { linesOf, MURMUR_TRACE, RODER_EVENTS, receipt, VAKYARTHA_LEDGER, VAKYARTHA_SESSION } from "./samples";

export const EVERYTHING_QUERY = `session=${VAKYARTHA_SESSION}`;

/** A record a line, each with an id of its own: trace lines, ledger lines, single spans, receipts and an event. */
export function everyKindOfLine() {
  const spans = CAPTURES.slice(0, 2).flatMap((name) => oneByOne(capture(name).request));
  const receipts = Array.from({ length: 60 }, (_, n) => receipt(`receipt-${n}`));
  const event = { event: "deadline", id: "event", session_id: "ses_1", at: "2026-08-20T09:00:00Z" };
  const made = [...spans, ...receipts, event].map((record) => JSON.stringify(record));
  return [...[MURMUR_TRACE, RODER_EVENTS, VAKYARTHA_LEDGER].flatMap(linesOf), ...made];
}
