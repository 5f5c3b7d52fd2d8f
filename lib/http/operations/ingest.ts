import { id, name, optional } from "@/lib/sources/fields";
import { ingestErrorRowSchema, ingestReplySchema } from "@/lib/wire/schemas/ingest";
import { rowsOf } from "@/lib/wire/schemas/values";
import type { Operation } from "./operation";

const defaults = {
  session: optional(id).describe("The session of the records that name none."),
  runtime: optional(name).describe("The runtime of the records that name none."),
};

export const ingestRecords = {
  method: "POST",
  path: "/api/v1/ingest",
  access: "ingest",
  summary: "Store receipts, events and runtimes' own lines",
  options: defaults,
  tags: true,
  reply: ingestReplySchema,
} satisfies Operation;

export const exportTraces = {
  method: "POST",
  path: "/v1/traces",
  access: "ingest",
  summary: "Store the model calls in an OTLP/HTTP trace export",
  options: defaults,
  tags: true,
} satisfies Operation;

export const getIngestErrors = {
  method: "GET",
  path: "/api/v1/ingest-errors",
  access: "read",
  summary: "The latest 100 errors and 100 warnings about records, newest first",
  reply: rowsOf(ingestErrorRowSchema),
} satisfies Operation;
