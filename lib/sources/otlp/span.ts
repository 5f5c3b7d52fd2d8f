import { z } from "zod";
import { MAX_ATTEMPTS, type Tags } from "@/lib/ledger/dispatch";
import { undatedModel } from "@/lib/ledger/leg";
import { parseRetryAfter } from "@/lib/retry";
import { count, errorText, name, wholeBetween, word } from "../fields";
import { validate } from "../validate";
import { attribute } from "./attributes";
import type { RawSpan } from "./envelope";
import { type Endpoint, endpointOf, type SpanRole } from "./role";
import { type SpanTokens, tokensOf } from "./usage";

/** All that is kept of a span. No prompt, reply or tool text is among these. */
export interface Span extends SpanTokens {
  role: SpanRole;
  spanId: string;
  parentSpanId: string | null;
  scope: string;
  startMs: number;
  endMs: number;
  provider?: string;
  model?: string;
  endpoint?: Endpoint;
  failed: boolean;
  /** Its stream ended with an error, or before its last event. */
  broken: boolean;
  errorType?: string;
  error?: string;
  status?: number;
  retryAfterMs?: number;
  /** How many requests went before this one, or before the last one that it covers. */
  resends?: number;
  /** It covers one request at most, or says how many. */
  showsRetries: boolean;
  maxRetries?: number;
  sessionId?: string;
  runtime?: string;
  purpose?: string;
  tags: Tags;
}

const SESSION_KEYS = [
  "gen_ai.conversation.id",
  "session.id",
  "session_id",
  "ai.telemetry.metadata.sessionId",
  "traceloop.association.properties.session_id",
];
const TAGS = { env: ["deployment.environment.name", "deployment.environment"], version: ["service.version"] };
const FINISH_KEYS = [
  "gen_ai.response.finish_reasons",
  "ai.response.finishReason",
  "llm.finish_reason",
  "anthropic.message.stop_reason",
  "stop_reason",
  "decision",
];
const RETRY_AFTER_KEYS = ["http.response.header.retry-after", "http.response.header.retry_after"];
const RETRY_AFTER_MS_KEYS = ["http.response.header.retry-after-ms", "http.response.header.retry_after_ms"];
/** The Vercel AI SDK appends the API to the provider's name. */
const API_SUFFIX = /\.(chat|messages|responses|completion|embedding|generative-ai)$/;

const scopeName = name.catch("");
const resendCount = wholeBetween(0, MAX_ATTEMPTS - 1);

export function keptOf(raw: RawSpan, role: SpanRole): Span {
  const { attributes, resource, spanId, parentSpanId, startMs, endMs } = raw;
  const label = (...keys: string[]) => attribute(attributes, name, ...keys);
  const operation = label("gen_ai.operation.name", "ai.operationId", "openinference.span.kind");
  const tokens = role === "model" ? tokensOf(raw, /embed/i.test(operation ?? "")) : {};
  const provider = label("gen_ai.provider.name", "ai.model.provider", "llm.provider", "gen_ai.system", "llm.system");
  const resends = attribute(
    attributes,
    resendCount,
    "http.request.resend_count",
    "http.request.header.x-stainless-retry-count",
  );
  const tags = Object.entries(TAGS).map(([tag, keys]) => [tag, attribute(resource, name, ...keys)]);
  return {
    role,
    spanId,
    parentSpanId,
    scope: validate(scopeName, raw.scope),
    startMs,
    endMs,
    provider: provider?.toLowerCase().replace(API_SUFFIX, ""),
    model: modelOf(raw),
    endpoint: role === "request" ? endpointOf(raw) : undefined,
    ...failureOf(raw),
    broken: role !== "request" && isBroken(raw, tokens),
    resends,
    showsRetries: resends !== undefined || raw.scope === "ai" || raw.scope.startsWith("com.anthropic.sdk"),
    maxRetries: attribute(attributes, count, "ai.settings.maxRetries"),
    ...tokens,
    sessionId: label(...SESSION_KEYS) ?? attribute(resource, name, ...SESSION_KEYS),
    runtime: attribute(resource, name, "service.name"),
    purpose:
      label("ai.telemetry.functionId", "gen_ai.agent.name") ??
      (raw.name === "capsule.inference" ? label("origin") : undefined),
    tags: Object.fromEntries(tags.filter(([, value]) => value)),
  };
}

/** A failure names only the model that was asked for, so the reply's name is taken only where it is the same leg. */
function modelOf({ attributes, resource, name: spanName }: RawSpan): string | undefined {
  const label = (...keys: string[]) => attribute(attributes, name, ...keys);
  if (spanName.startsWith("capsule.")) return label("model") ?? attribute(resource, name, "model");
  const requested =
    label("gen_ai.request.model", "ai.model.id", "llm.request.model_name") ?? parametersOf(attributes).model;
  const answered = label("gen_ai.response.model", "ai.response.model", "llm.model_name", "embedding.model_name");
  if (!requested || !answered) return requested ?? answered;
  return undatedModel(answered) === undatedModel(requested) ? answered : requested;
}

const parametersSchema = z.object({ model: name.optional(), stream: z.boolean().optional() }).catch({});

export function parametersOf(attributes: RawSpan["attributes"]): z.output<typeof parametersSchema> {
  try {
    return parametersSchema.parse(JSON.parse(String(attributes.get("llm.invocation_parameters") ?? "{}")));
  } catch {
    // An attribute may have been cut to a length limit.
    return {};
  }
}

function failureOf(raw: RawSpan): Pick<Span, "failed" | "errorType" | "error" | "status" | "retryAfterMs"> {
  const { attributes, exception } = raw;
  const status = attribute(attributes, count, "http.response.status_code", "http.status_code");
  const headers = {
    "retry-after": attribute(attributes, name, ...RETRY_AFTER_KEYS),
    "retry-after-ms": attribute(attributes, name, ...RETRY_AFTER_MS_KEYS),
  };
  const ownType = attribute(attributes, errorText, "error.type");
  const failed = raw.failed || ownType !== undefined;
  const message = raw.statusMessage
    ? errorText.parse(raw.statusMessage)
    : attribute(exception, errorText, "exception.message");
  return {
    failed,
    errorType: failed ? (ownType ?? attribute(exception, errorText, "exception.type")) : undefined,
    error: failed ? message : undefined,
    // A request that got no reply may be given the status 0.
    status: status !== undefined && status >= 100 && status <= 599 ? status : undefined,
    retryAfterMs: parseRetryAfter(headers, raw.endMs, "loose") ?? undefined,
  };
}

/** Most instrumentations leave the status of a broken stream unset or OK, and each shows it in its own way. */
function isBroken({ attributes, scope }: RawSpan, { usage }: SpanTokens): boolean {
  const finish = attribute(attributes, word, ...FINISH_KEYS);
  if (finish === "error" || finish === "interrupted") return true;
  if (usage?.output != null) return false;
  if (finish !== undefined) return finish === "other";
  // These two give a finish reason for every reply that was whole.
  const streamedUnfinished = scope.startsWith("@arizeai/") && parametersOf(attributes).stream === true;
  return streamedUnfinished || attributes.has("gen_ai.response.finish_reasons");
}
