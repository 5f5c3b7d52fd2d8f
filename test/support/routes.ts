import { receipt } from "./samples";

const LEGS = {
  a: { provider: "openai", model: "gpt-5" },
  b: { provider: "anthropic", model: "claude-haiku-4-5" },
  c: { provider: "open/router", model: "acme/unpriced" },
  x: { provider: null, model: null },
};
const ENDINGS = {
  ok: { settlement: "ok", usage: { input_tokens: 200_000, output_tokens: 30_000 } },
  warm: { settlement: "ok", usage: { input_tokens: 10, cache_read_input_tokens: 200_000, output_tokens: 30_000 } },
  429: { settlement: "failed", status: 429, retry_after_ms: 1000, delay_ms: 400 },
  503: { settlement: "failed", status: 503, delay_ms: 2000 },
  cut: { settlement: "unknown", fault: "stream", usage: { input_tokens: 90_000, output_tokens: 10 }, delay_ms: 100 },
  lost: { settlement: "unknown", fault: "timeout" },
  quit: { settlement: "cancelled" },
};

/** How many dispatches went each way. Only a new pass over the ladder, marked `*`, gives a `reason`. */
const WAYS = {
  "a:ok": 8,
  "a:warm": 3,
  "a:429 a:ok": 7,
  "a:503 b:ok": 3,
  "a:429 c:503 b:ok": 4,
  "c:429 b:503": 5,
  "b:cut a:429 a:lost": 2,
  "a:503 b:503 *a:429 b:ok": 6,
  "a:429 c:ok": 1,
  "b:503 b:quit": 9,
  "x:503": 8,
  "": 13,
};

/** Synthetic receipts over several fallback routes, a second apart from `startMs` on. */
export function routedReceipts(startMs) {
  const attemptOf = (step) => {
    const [, newPass, leg, ending] = step.match(/(\*?)(\w):(\w+)/);
    return { ...LEGS[leg], ...ENDINGS[ending], latency_ms: 50, ...(newPass && { reason: "endurance_retry" }) };
  };
  const ways = Object.entries(WAYS).flatMap(([way, count]) => Array(count).fill(way));
  return ways.map((way, index) =>
    receipt(`d-${index}`, {
      ...LEGS.x,
      started_at: startMs + index * 1000,
      session_id: `s-${index % 2}`,
      purpose: index % 3 === 0 ? "plan" : "answer",
      attempts: way.split(" ").filter(Boolean).map(attemptOf),
    }),
  );
}
