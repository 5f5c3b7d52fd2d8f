// The same synthetic traffic as other runtimes would have written it. Neither format has a place for its events.

import { hex, randomFrom } from "./traffic";

const CALLS_IN_A_TASK = 8;

/** Each attempt of each receipt, with its times, and with the state that `begin` made for its session. */
function* timedAttempts(records, begin) {
  const sessions = new Map();
  for (const receipt of records) {
    if (!receipt.attempts) continue;
    const session = sessions.get(receipt.session_id) ?? { ...begin(), calls: 0 };
    sessions.set(receipt.session_id, session);
    let startMs = Date.parse(receipt.started_at);
    for (const [ordinal, attempt] of receipt.attempts.entries()) {
      const endMs = startMs + attempt.latency_ms;
      yield { receipt, session, attempt, ordinal, startMs, endMs };
      startMs = endMs + (attempt.delay_ms ?? 0);
    }
    session.calls += 1;
  }
}

/** Only the lines that Legwork stores: a header, tasks' starts, retries and calls. Murmur stays on a session's leg. */
export function* murmurLines(records, seed) {
  const random = randomFrom(seed);
  const begin = () => ({ id: `ses_${hex(32, random)}` });
  for (const { receipt, session, attempt, ordinal, startMs, endMs } of timedAttempts(records, begin)) {
    const line = (event_type, timestamp, fields) => {
      return { event_type, event_id: `evt_${hex(32, random)}`, session_id: session.id, timestamp, ...fields };
    };
    const turn = session.calls % CALLS_IN_A_TASK;
    if (ordinal === 0 && session.calls === 0) yield line("session_start", startMs, headerOf(receipt, attempt));
    if (ordinal === 0 && turn === 0) {
      session.task = `tsk_${hex(32, random)}`;
      yield line("task_start", startMs, { task_id: session.task });
    }
    const place = { task_id: session.task, turn };
    if (ordinal < receipt.attempts.length - 1) yield line("inference_retry", endMs, retryOf(place, attempt, ordinal));
    else yield line("inference", endMs, inferenceOf(place, attempt, ordinal));
  }
}

function headerOf({ runtime }, { provider, model }) {
  const gateways = [{ artifact: `driver-${provider}`, host: `api.${provider}.example` }];
  return { capsule_name: runtime, capsule_version: "1.0.0", model, gateways };
}

function retryOf(place, { status, error, delay_ms = 0, retry_after_ms }, ordinal) {
  const cause = { reason: status ? "status" : "connection", provider_status: status, error };
  return { ...place, attempt: ordinal + 1, max_retries: 6, ...cause, delay_ms, retry_after_ms, charged_tokens: 0 };
}

function inferenceOf(place, { usage, status, error }, ordinal) {
  const call = { ...place, max_output_tokens: 8192, attempts: ordinal > 0 ? ordinal + 1 : undefined };
  if (!usage) return { ...call, decision: "error", error_code: "driver_error", error, provider_status: status };
  return {
    ...call,
    decision: "tool_call",
    stop_reason: "tool_use",
    input_tokens: usage.input_tokens,
    output_tokens: usage.output_tokens,
    input_tokens_actual: usage.input_tokens,
    output_tokens_actual: usage.output_tokens,
    cached_tokens: usage.cache_read_input_tokens,
    cache_write_tokens: usage.cache_creation_input_tokens,
  };
}

/** A span of the GenAI conventions for each attempt, and a trace for each task. */
export function* otlpSpans(records, seed) {
  const random = randomFrom(seed);
  for (const { receipt, session, attempt, ordinal, startMs, endMs } of timedAttempts(records, () => ({}))) {
    if (ordinal === 0 && session.calls % CALLS_IN_A_TASK === 0) session.traceId = hex(32, random);
    if (ordinal === 0) session.parentSpanId = hex(16, random);
    yield {
      traceId: session.traceId,
      spanId: hex(16, random),
      parentSpanId: session.parentSpanId,
      name: `chat ${attempt.model}`,
      kind: 3,
      startTimeUnixNano: `${startMs}000000`,
      endTimeUnixNano: `${endMs}000000`,
      attributes: attributesOf(describe(receipt, attempt)),
      status: attempt.error ? { code: 2, message: attempt.error } : {},
    };
  }
}

function describe({ session_id, purpose }, { provider, model, status, fault, usage }) {
  const call = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": provider,
    "gen_ai.request.model": model,
    "gen_ai.conversation.id": session_id,
    "gen_ai.agent.name": purpose,
  };
  if (!usage) return { ...call, "error.type": String(status ?? fault) };
  const { cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0 } = usage;
  return {
    ...call,
    "gen_ai.response.model": model,
    "gen_ai.usage.input_tokens": usage.input_tokens + read + written,
    "gen_ai.usage.output_tokens": usage.output_tokens,
    "gen_ai.usage.cache_read.input_tokens": read,
    "gen_ai.usage.cache_creation.input_tokens": written,
  };
}

function attributesOf(values) {
  const typed = (value) => (typeof value === "number" ? { intValue: value } : { stringValue: value });
  return Object.entries(values).map(([key, value]) => ({ key, value: typed(value) }));
}

export function otlpExport(spans) {
  const resource = {
    attributes: attributesOf({ "service.name": "code-agent", "deployment.environment.name": "prod" }),
  };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: "synthetic" }, spans }] }] };
}
