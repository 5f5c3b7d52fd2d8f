import { receipt } from "../support/samples";

const START_MS = Date.parse("2024-08-20T09:00:00Z");

/** A call every 2 s for ten minutes, with no retries, through a 10 s outage at the start of each minute: 50 fail. */
export const OUTAGES = Array.from({ length: 300 }, (_, index) => {
  const down = index % 30 < 5;
  const usage = { input_tokens: 1000, output_tokens: 100 };
  return receipt(`call-${index}`, {
    started_at: START_MS + index * 2000,
    provider: "openai",
    model: "gpt-5",
    policy: { preset: "murmur", max_retries: 0 },
    attempts: [
      down ? { settlement: "failed", status: 503, latency_ms: 100 } : { settlement: "ok", latency_ms: 900, usage },
    ],
  });
});
