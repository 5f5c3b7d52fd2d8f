import type { PricedAttempt } from "@/lib/db/attempt-rows";
import type { Database } from "@/lib/db/database";
import type { SessionEvent } from "@/lib/ledger/event";
import { attemptReply, dispatchReply, usageReply } from "./dispatch-reply";
import { eachPage, type PricedDispatch } from "./dispatches";
import { eachEventPage, eventReply } from "./events";
import type { Scope } from "./scope";

/** Receipts and then events, a page at a time. Sent to another project, they give the same totals. */
export async function* exportNdjson(db: Database, scope: Scope): AsyncGenerator<string> {
  const asLines = (records: readonly object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
  for await (const page of eachPage(db, scope)) yield asLines(page.map(asReceipt));
  for await (const page of eachEventPage(db, scope)) if (page.length > 0) yield asLines(page.map(asEventRecord));
}

function asReceipt(dispatch: PricedDispatch): object {
  const { rescued, duration_ms, working_ms, waiting_ms, unrecorded_latencies, unrecorded_waits, ...reply } =
    dispatchReply(dispatch);
  const { known_usd, estimated_usd, ...receipt } = reply;
  return withoutNulls({ ...receipt, attempts: dispatch.attempts.map(asReceiptAttempt) });
}

function asReceiptAttempt(attempt: PricedAttempt): object {
  const { leg, cost_basis, estimate_basis, rate, cost_lines, cost_usd, ...fields } = attemptReply(attempt);
  return withoutNulls({
    ...fields,
    // A sibling's estimate is worked out again on the way in.
    estimated_usage: attempt.estimate?.basis === "runtime" ? usageReply(attempt.estimate.usage) : null,
    // On the way in `cost_usd` wins over any rate, so it holds only what the runtime measured.
    cost_usd: attempt.reportedUsd,
    reserved_usd: attempt.reservedUsd,
    priced_usd: cost_basis === "rates" ? cost_usd : null,
  });
}

function asEventRecord(event: SessionEvent): object {
  const { fields, ...common } = eventReply(event);
  return { ...withoutNulls({ ...common, tags: event.tags }), ...fields };
}

function withoutNulls(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}
