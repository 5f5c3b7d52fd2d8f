import { z } from "zod";
import { PROJECT_INSTANCE_HEADER } from "@/lib/contract/names";
import { id, name, optional } from "@/lib/contract/schemas/fields";
import { ingestErrorRowSchema, ingestReplySchema, trialQuestionSchema } from "@/lib/contract/schemas/ingest";
import { recordsSchema } from "@/lib/contract/schemas/records";
import { problemSchema, rowsOf, text } from "@/lib/contract/schemas/values";
import type { Tags } from "@/lib/core/ledger/dispatch";
import { type Piece, splitRecords } from "@/lib/formats/json/splitter";
import { projectIdOf } from "@/lib/server/db/projects";
import { readBytes, readText } from "@/lib/server/http/body";
import { asOtlpError, emptyResponse, exportResponse, readExport } from "@/lib/server/http/otlp";
import { problem } from "@/lib/server/http/problem";
import { type Call, route } from "@/lib/server/http/route";
import { ingest } from "@/lib/server/ingest/ingest";
import { sessionForTrial } from "@/lib/server/ingest/trial-session";
import { recentIngestErrors } from "@/lib/server/reads/projects";

const defaults = {
  session: optional(id).describe("The session of the records that name none."),
  runtime: optional(name).describe("The runtime of the records that name none."),
};

export const ingestRecords = route({
  method: "POST",
  path: "/api/v1/ingest",
  access: "ingest",
  summary: "Store receipts, events and runtimes' own lines",
  description:
    "The content type is ignored, and the body may be gzipped. One bad record never costs the others, " +
    "and sending a record again is safe, but for a lone receipt with no id and no time: that is new each time, " +
    "unless the request repeats an `Idempotency-Key` header. docs/ingest.md has the rules and the limits.",
  options: defaults,
  tags: true,
  bodyMedia: {
    "application/json": recordsSchema,
    "application/x-ndjson": "A `Receipt`, an `Event` or a runtime's own record (docs/runtimes.md) on each line.",
  },
  reply: ingestReplySchema,
  errors: { 400: "The query or the gzip is wrong; or every record was rejected, and the counts are included." },
  errorMedia: {
    "application/problem+json": problemSchema.extend(ingestReplySchema.partial().shape).meta({ id: "IngestProblem" }),
  },
  async handle(call) {
    const text = await readText(call);
    const { reply, instance } = await ingestFor(call, splitRecords(text), text.length <= SMALL.characters);
    const [first] = reply.errors;
    if (!first || reply.accepted + reply.duplicates + reply.skipped > 0) {
      call.replyHeaders[PROJECT_INSTANCE_HEADER] = instance;
      return reply;
    }
    const where = [`Line ${first.line}`, first.path].filter(Boolean).join(", ");
    return problem(400, `Every record was rejected. ${where}: ${first.message}.`, reply);
  },
});

/** What the routes of OTLP/HTTP share. */
function otlp(signal: "Trace" | "Logs" | "Metrics") {
  const request = `OTLP's \`Export${signal}ServiceRequest\`.`;
  return {
    method: "POST",
    access: "ingest",
    options: defaults,
    tags: true,
    bodyMedia: { "application/json": z.looseObject({}).describe(request), "application/x-protobuf": request },
    replyMedia: { "application/x-protobuf": `OTLP's \`Export${signal}ServiceResponse\`.` },
    errorMedia: { "application/json": otlpStatus, "application/x-protobuf": "A `google.rpc.Status`." },
    asError: asOtlpError,
  } as const;
}

const otlpStatus = z.object({ message: text }).meta({ id: "OtlpStatus" });

function partialSuccess(rejected: string) {
  return z.object({
    partialSuccess: z
      .object({ [rejected]: text.describe("A count."), errorMessage: text })
      .optional()
      .describe("Set where records were rejected or warned of. Do not send them again."),
  });
}

export const exportTraces = route({
  ...otlp("Trace"),
  path: "/v1/traces",
  summary: "Store the model calls in an OTLP/HTTP trace export",
  description: "It answers in the encoding that it was asked in. docs/opentelemetry.md says which spans are read.",
  reply: partialSuccess("rejectedSpans"),
  handle: (call) => storeExport(call, "Spans"),
});

export const exportLogs = route({
  ...otlp("Logs"),
  path: "/v1/logs",
  summary: "Store the model calls in an OTLP/HTTP log export",
  description: "It reads the logs of Claude Code, Codex and Gemini CLI. docs/runtimes.md says how to turn them on.",
  reply: partialSuccess("rejectedLogRecords"),
  handle: (call) => storeExport(call, "Logs"),
});

export const exportMetrics = route({
  ...otlp("Metrics"),
  path: "/v1/metrics",
  summary: "Take an OTLP/HTTP metrics export, and keep nothing",
  description: "Some programs send every signal to one address, and report an error if any is refused.",
  reply: z.object({}),
  async handle(call) {
    await readBytes(call);
    return emptyResponse(call.request);
  },
});

export const findTrialSession = route({
  method: "POST",
  path: "/api/v1/trial-session",
  access: "ingest",
  summary: "The session for a file of a xeno trial",
  description: "Importers ask this, so that two trials whose folders have one name stay apart. It stores nothing.",
  body: trialQuestionSchema,
  reply: z.object({ session_id: text }),
  handle: async ({ db, project, body }) => ({
    session_id: await sessionForTrial(db, await projectIdOf(db, project), body),
  }),
});

export const getIngestErrors = route({
  method: "GET",
  path: "/api/v1/ingest-errors",
  access: "read",
  summary: "The latest 100 errors and 100 warnings about records, newest first",
  reply: rowsOf(ingestErrorRowSchema),
  handle: async ({ db, project }) => ({ rows: await recentIngestErrors(db, await projectIdOf(db, project)) }),
});

type IngestCall = Call & { options: { session?: string; runtime?: string }; tags: Tags };

async function storeExport(call: IngestCall, signal: "Spans" | "Logs"): Promise<Response> {
  const pieces = await readExport(call, signal);
  return exportResponse(call.request, signal, (await ingestFor(call, pieces, pieces.length <= SMALL.spans)).reply);
}

/** The most that a request may hold and still share a transaction. */
const SMALL = { characters: 16_384, spans: 20 };

function ingestFor(
  { context, request, db, project, options, tags }: IngestCall,
  pieces: Iterable<Piece>,
  isSmall: boolean,
) {
  return ingest(db, project, {
    pieces,
    defaults: { sessionId: options.session ?? null, runtime: options.runtime ?? null, tags },
    onGrowth: (share) => context.capacity.hold(request, share),
    idempotencyKey: request.headers.get("idempotency-key"),
    isSmall,
  });
}
