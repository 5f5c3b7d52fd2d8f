// A user's program, compiled and run outside the checkout by tarball.test.ts.

import { createLegwork, PolicyError, type Stats, StoppedError } from "legwork/client";
import { PolicyError as CorePolicyError, countModelCall, type Policy, resolvePolicy, startTurn } from "legwork/retry";
import copied from "./policy.json" with { type: "json" };

const policy: Policy = resolvePolicy({ preset: "openai-6" });
// @ts-expect-error If the declarations did not resolve, this would pass as `any`.
const wrong: string = policy.backoff.initial_ms;

const legwork = createLegwork({ session: "from-the-package" });
const answer: string = await legwork.run(copied, { provider: "acme", model: "a" }, async ({ model }) => {
  if (model === "a") throw Object.assign(new Error("Overloaded"), { status: 529 });
  return `answered by ${model}`;
});

// @ts-expect-error A policy's keys are checked.
const refusal = await legwork.run({ retries: 1 }, { provider: "acme", model: "a" }, () => 1).catch((error) => error);

const limits = { model_calls_per_turn: 0, consecutive_tool_failures: 5, tool_failures_per_turn: 128 };
const { hit } = countModelCall(startTurn({ interactive: false }), limits);
if (hit) legwork.event("limit", hit);

const stats: Stats = await legwork.flush();
const refused = refusal instanceof PolicyError && refusal instanceof CorePolicyError;
console.log(JSON.stringify({ initialMs: wrong, answer, refused, stopped: StoppedError.name, sent: stats.sent }));
