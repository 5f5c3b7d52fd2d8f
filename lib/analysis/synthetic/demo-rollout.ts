// The demo's named policy: an evaluation job that ran into a rate limit on one day, and was paced on the next.

import { range } from "d3-array";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "@/lib/base/units";
import { versionTag } from "@/lib/core/named-policy";
import type { PolicyInput } from "@/lib/core/retry";
import { refusal } from "./failure-modes";
import { tokenBucket } from "./provider";
import { logNormal, randomStream } from "./random";
import { runTraffic } from "./run";

export const ROLLOUT_NAME = "evals";

const VERSIONS: PolicyInput[] = [{ preset: "openai-6" }, { preset: "openai-6", pace: { requests_per_minute: 57 } }];
const LEG = { provider: "openai", model: "gpt-5-nano" };
const TOKENS = { input: 900, cacheRead: 0, cacheWrite: 0, output: 100 };
const [BATCHES, BATCH_SIZE] = [6, 40];

/** Each version, with when it was saved and the receipts of its day. Both days come just before the demo's week. */
export function demoRollout(nowMs: number) {
  const limiter = tokenBucket(60_000, 12_000, refusal(429, "Rate limit reached for gpt-5-nano"));
  const providers = [{ leg: LEG, firstTokenMs: logNormal(500, 1200), msPerOutputToken: 6, impairments: [], limiter }];
  return VERSIONS.map((policy, index) => {
    const [version, savedAtMs, random] = [index + 1, nowMs - (9 - index) * DAY_MS, randomStream(index)];
    const tags = { data: "synthetic", ...versionTag({ name: ROLLOUT_NAME, version }) };
    const times = range(BATCHES * BATCH_SIZE).map(
      (call) => savedAtMs + Math.floor(call / BATCH_SIZE + 1) * 2 * MINUTE_MS + Math.round(random() * 15 * SECOND_MS),
    );
    const arrivals = times
      .sort((a, b) => a - b)
      .map((atMs, call) => ({
        ...{ id: `evals-${version}-${call}`, sessionId: `evals-${version}`, atMs, leg: LEG, tokens: TOKENS },
        labels: { runtime: "eval-runner", purpose: "grade", tags },
      }));
    return { policy, savedAtMs, tags, receipts: runTraffic({ seed: version, providers, arrivals }, policy).receipts };
  });
}
