import { FORMATS, sse } from "./replies";
import { listen } from "./servers";

const JSON_TYPE = { "content-type": "application/json" };
const STREAM_TYPE = { "content-type": "text/event-stream" };

/**
 * A provider that answers by script. A step is a status, `{ status, headers, message }`, a function that gives a step,
 * or one of the words below. `served` is the mock's own account of each attempt, in the ledger's words.
 */
export async function startProvider() {
  const scripts = [];
  const server = await listen(async (request, response, text) => {
    const { steps, served, requests } = scripts[Number(request.url.split("/")[1])];
    const { model, stream } = JSON.parse(text);
    const index = requests.push({ text, headers: request.headers, closed: false }) - 1;
    response.on("close", () => Object.assign(requests[index], { closed: true }));

    const planned = steps[Math.min(index, steps.length - 1)];
    const step = typeof planned === "function" ? await planned() : planned;
    const api = request.url.split("/").at(-1);
    const exchange = { response, api, format: FORMATS[api], model, stream, output: 7 + index };
    const blank = { model, status: null, domain: null, retry_after_ms: null, tokens: null };
    served[index] = { ...blank, ...(STEPS[step] ?? refuse)(exchange, step) };
  });
  return {
    ...server,
    /** The last step repeats. */
    script(...steps) {
      const script = { steps, served: [], requests: [], baseURL: `${server.url}/${scripts.length}/v1` };
      scripts.push(script);
      return script;
    },
  };
}

function refuse({ response }, step) {
  const { status, headers = { "retry-after-ms": "20" }, message = "Try later" } = step.status ? step : { status: step };
  response.writeHead(status, { ...JSON_TYPE, ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: "api_error", message } }));
  const domain = { 400: "request", 401: "account", 429: "account" }[status] ?? "provider";
  return { settlement: "failed", status, domain, retry_after_ms: Number(headers["retry-after-ms"]) || null };
}

/** Starts a reply and leaves it unfinished. Only Messages says what the input was this early. */
function open({ response, api, format, model, stream }, then = undefined) {
  response.writeHead(200, stream ? STREAM_TYPE : JSON_TYPE);
  response.write(stream ? sse(format.opening(model)) : '{"id":', then);
  return { status: 200, tokens: stream && api === "messages" ? [30, 100, null] : null };
}

const STEPS = {
  ok({ response, format, model, stream, output }) {
    response.writeHead(200, stream ? STREAM_TYPE : JSON_TYPE);
    if (stream) response.write(sse(format.opening(model)));
    response.end(stream ? sse(format.closing(model, output)) : JSON.stringify(format.plain(model, output)));
    return { settlement: "ok", status: 200, tokens: [30, 100, output] };
  },
  reset({ response }) {
    response.socket.resetAndDestroy();
    return { settlement: "unknown", domain: "network" };
  },
  "error in a 200"(exchange) {
    const { response, format, model, stream } = exchange;
    const error = format.error(model);
    const begun = stream ? open(exchange) : { status: 200 };
    if (!stream) response.writeHead(200, JSON_TYPE);
    response.end(stream ? sse([error]) : JSON.stringify(error.response ?? error));
    return { ...begun, settlement: "unknown", domain: "model" };
  },
  "early end"(exchange) {
    const begun = open(exchange);
    exchange.response.end();
    return { ...begun, settlement: "unknown", domain: "model" };
  },
  "drop midway"(exchange) {
    const begun = open(exchange, () => exchange.response.socket.end());
    return { ...begun, settlement: "unknown", domain: "network" };
  },
  "stall midway": (exchange) => ({ ...open(exchange), settlement: "cancelled", domain: "unknown" }),
  silence: () => ({ settlement: "cancelled", domain: "unknown" }),
};

/** An attempt of the API's, in the shape of `served`. */
export function asServed({ model, settlement, status, domain, retry_after_ms, usage }) {
  const tokens = usage && [usage.input_tokens, usage.cache_read_input_tokens, usage.output_tokens];
  return { model, settlement, status, domain, retry_after_ms, tokens };
}
