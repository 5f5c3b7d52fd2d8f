import { providerAt } from "../provider-hosts";
import type { RawSpan } from "./envelope";

/**
 * - `model`: a call to a model, as an SDK or an instrumentation sees it. Several may nest around one call.
 * - `wrapper`: an operation that makes such calls. Its usage repeats theirs.
 * - `step`: a wrapper around exactly one call and its retries.
 * - `request`: one HTTP request to a provider.
 */
export type SpanRole = "model" | "wrapper" | "step" | "request";

const MODEL_OPERATIONS = ["chat", "text_completion", "generate_content", "embeddings"];

/** Paths that only a model is served at. */
const MODEL_PATH =
  /\/chat\/completions$|\/v1\/(messages|responses|completions|embeddings)$|:(stream)?generateContent$|:(stream)?rawPredict$|^\/model\/.+\/(invoke|converse)(-with-response)?(-stream)?$/i;
/** Paths that other services use too. */
const LIKELY_PATH = /\/(messages|responses|completions|embeddings|language-model|chat|generate)$/;

/** What a span has to do with a model call, or null for nothing. */
export function roleOf(span: RawSpan): SpanRole | null {
  const text = (key: string) => String(span.attributes.get(key) ?? "");
  const [operation, aiOperation] = [text("gen_ai.operation.name"), text("ai.operationId") || span.name];

  if (/^ai\.\w+\.do(Generate|Stream|Embed)$/.test(aiOperation)) return "model";
  if (/^ai\.((generate|stream)(Text|Object)|embed(Many)?)$/.test(aiOperation)) return "wrapper";
  if (span.name === "capsule.inference") return "model";
  if (span.name === "capsule.session") return "wrapper";
  if (operation === "agent_step") return "step";
  if (operation === "invoke_agent") return span.attributes.has("gen_ai.request.model") ? "wrapper" : null;
  if (MODEL_OPERATIONS.includes(operation)) return "model";
  if (["LLM", "EMBEDDING"].includes(text("openinference.span.kind"))) return "model";
  if (operation === "" && span.attributes.has("gen_ai.request.model")) return "model";

  const isPost = (text("http.request.method") || text("http.method")) === "POST";
  return span.isClient && isPost && endpointOf(span) ? "request" : null;
}

export interface Endpoint {
  host: string;
  /** The port and path. Never the query, which may hold a key. */
  place: string;
  /** Whether the address alone shows that this is a model's. Otherwise it counts only beneath a model span. */
  certain: boolean;
}

export function endpointOf({ attributes }: RawSpan): Endpoint | undefined {
  const url = URL.parse(String(attributes.get("url.full") ?? attributes.get("http.url")));
  if (!url || !(MODEL_PATH.test(url.pathname) || LIKELY_PATH.test(url.pathname))) return undefined;
  const certain = MODEL_PATH.test(url.pathname) || providerAt(url.hostname) === "azure";
  return { host: url.hostname.slice(0, 256), place: `${url.port}${url.pathname}`.slice(0, 256), certain };
}
