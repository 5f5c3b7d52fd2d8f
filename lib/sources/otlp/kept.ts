import { keptText } from "../kept";
import type { JsonObject } from "../source";
import { type Attributes, type ExportedSpan, type RawSpan, readSpan } from "./envelope";
import { roleOf } from "./role";
import { keptOf, parametersOf } from "./span";

type Value = NonNullable<ReturnType<Attributes["get"]>>;

/** Attributes that note which of them were asked for, so that no second list of keys has to follow the reader's. */
class Watched extends Map<string, Value> {
  readonly asked = new Set<string>();

  override get(key: string): Value | undefined {
    this.asked.add(key);
    return super.get(key);
  }

  override has(key: string): boolean {
    return this.get(key) !== undefined;
  }
}

const ERROR_KEYS = ["error.type", "exception.type", "exception.message"];
const URL_KEYS = ["url.full", "http.url"];

/** An export of this one span, with only what reading it depends on. */
export function exportOf(exported: ExportedSpan): JsonObject {
  const raw = readSpan(exported);
  const { startTimeUnixNano, endTimeUnixNano } = exported.span as JsonObject;
  const placed = { traceId: raw.traceId, spanId: raw.spanId, startTimeUnixNano, endTimeUnixNano };

  const [attributes, resource, exception] = [
    new Watched(raw.attributes),
    new Watched(raw.resource),
    new Watched(raw.exception),
  ];
  const watched = { ...raw, attributes, resource, exception };
  const role = roleOf(watched);
  if (!role) return { resourceSpans: [{ scopeSpans: [{ spans: [placed] }] }] };

  const { failed } = keptOf(watched, role);
  const span = {
    ...placed,
    parentSpanId: raw.parentSpanId,
    name: keptName(raw),
    kind: raw.isClient ? 3 : 1,
    attributes: askedOf(attributes),
    events: failed ? [{ name: "exception", attributes: askedOf(exception) }] : [],
    status: { code: raw.failed ? 2 : 0, message: failed ? keptText(raw.statusMessage ?? "") : "" },
  };
  const scopeSpans = [{ scope: { name: raw.scope }, spans: [span] }];
  return { resourceSpans: [{ resource: { attributes: askedOf(resource) }, scopeSpans }] };
}

/** Only the names that the Vercel AI SDK and Murmur give are read. Others are free text. */
function keptName({ name }: RawSpan): string {
  if (/^(ai|capsule)\.[\w.]+$/.test(name)) return name;
  return name.startsWith("capsule.") ? "capsule." : "";
}

function askedOf(attributes: Watched): JsonObject[] {
  return [...attributes]
    .filter(([key]) => attributes.asked.has(key))
    .map(([key, value]) => ({ key, value: encoded(keptValue(key, value, attributes)) }));
}

function keptValue(key: string, value: Value, attributes: Attributes): Value {
  if (key === "llm.invocation_parameters") return JSON.stringify(parametersOf(attributes));
  if (ERROR_KEYS.includes(key) && typeof value === "string") return keptText(value);
  if (!URL_KEYS.includes(key)) return value;
  const url = URL.parse(String(value));
  return url ? `${url.protocol}//${url.host}${url.pathname}` : "";
}

function encoded(value: Value): JsonObject {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(encoded) } };
  if (typeof value === "number") return { doubleValue: value };
  return typeof value === "string" ? { stringValue: value } : { boolValue: value };
}
