import OpenAI, { APIError } from "openai";

/** One call through the real client, as a receipt. The client does all the retrying: its `fetch` only takes notes. */
export async function recordedCall({ id, baseURL, maxRetries }) {
  const attempts = [];

  async function noting(url, init) {
    const startedAt = Date.now();
    const previous = attempts.at(-1);
    if (previous) previous.delay_ms = startedAt - previous.started_at - previous.latency_ms;
    const response = await fetch(url, init);
    attempts.push({
      reason: previous ? "retry" : "initial",
      started_at: startedAt,
      latency_ms: Date.now() - startedAt,
      ...(response.ok ? { settlement: "ok" } : { settlement: "failed", status: response.status }),
    });
    return response;
  }

  const client = new OpenAI({ apiKey: "unused", baseURL, maxRetries, fetch: noting });
  const model = "gpt-5-mini";
  try {
    const { usage } = await client.chat.completions.create({ model, messages: [{ role: "user", content: "ping" }] });
    attempts.at(-1).usage = usage;
  } catch (error) {
    if (!(error instanceof APIError && error.status === 503)) throw error;
  }
  const policy = { preset: "openai-6", max_retries: maxRetries };
  return { id, provider: "openai", model, started_at: attempts[0].started_at, policy, attempts };
}
