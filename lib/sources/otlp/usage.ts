import { type Usage, usageOf, withoutCacheInInput, withUnknownPrompt } from "@/lib/ledger/usage";
import { count } from "../fields";
import { attribute } from "./attributes";
import type { RawSpan } from "./envelope";

const GEN_AI = "gen_ai.usage.";
const OPENINFERENCE = "llm.token_count.";

const KEYS = {
  input: [
    `${GEN_AI}input_tokens`,
    `${GEN_AI}prompt_tokens`,
    "ai.usage.inputTokens",
    "ai.usage.promptTokens",
    "ai.usage.tokens",
    `${OPENINFERENCE}prompt`,
  ],
  output: [
    `${GEN_AI}output_tokens`,
    `${GEN_AI}completion_tokens`,
    "ai.usage.outputTokens",
    "ai.usage.completionTokens",
    `${OPENINFERENCE}completion`,
  ],
  cacheRead: [
    `${GEN_AI}cache_read.input_tokens`,
    `${GEN_AI}cache_read_input_tokens`,
    "ai.usage.inputTokenDetails.cacheReadTokens",
    "ai.usage.cachedInputTokens",
    `${OPENINFERENCE}prompt_details.cache_read`,
  ],
  cacheWrite: [
    `${GEN_AI}cache_creation.input_tokens`,
    `${GEN_AI}cache_write.input_tokens`,
    `${GEN_AI}cache_creation_input_tokens`,
    "ai.usage.inputTokenDetails.cacheWriteTokens",
    `${OPENINFERENCE}prompt_details.cache_write`,
  ],
  cacheWrite1h: ["anthropic.usage.cache_creation.ephemeral_1h_input_tokens"],
  reasoning: [
    `${GEN_AI}reasoning.output_tokens`,
    `${GEN_AI}reasoning_tokens`,
    "ai.usage.outputTokenDetails.reasoningTokens",
    "ai.usage.reasoningTokens",
    `${OPENINFERENCE}completion_details.reasoning`,
  ],
};

/** Their input count includes cache reads, and they never say how many. */
const BLIND_TO_CACHE =
  /^@(opentelemetry|traceloop)\/instrumentation-openai$|^opentelemetry\.instrumentation\.openai_v2$/;
/** Against the convention, its input count leaves cache out. */
const INPUT_WITHOUT_CACHE = /^@traceloop\/instrumentation-anthropic$/;

export interface SpanTokens {
  usage?: Usage;
  /** What is known of the prompt where `usage` cannot split it, or the runtime's own guess. */
  guessed?: Usage;
}

export function tokensOf({ attributes, scope, name }: RawSpan, isEmbedding: boolean): SpanTokens {
  const tokens = (...keys: string[]) => attribute(attributes, count, ...keys);
  if (name === "capsule.inference") return murmurTokens(tokens);

  const counts = {
    input: tokens(...KEYS.input),
    output: tokens(...KEYS.output),
    cacheRead: tokens(...KEYS.cacheRead),
    cacheWrite: tokens(...KEYS.cacheWrite),
    cacheWrite1h: tokens(...KEYS.cacheWrite1h),
    reasoning: tokens(...KEYS.reasoning),
  };
  const given = usageOf(counts);
  if (!given) return {};
  // An embedding has no output and no cache.
  if (isEmbedding) return { usage: { ...given, output: given.output ?? 0 } };

  const usage = { ...given, cacheWrite1h: Math.min(given.cacheWrite1h ?? 0, given.cacheWrite ?? 0) };
  const saysNothingOfCache = counts.cacheRead === undefined && counts.cacheWrite === undefined;
  if (saysNothingOfCache && (BLIND_TO_CACHE.test(scope) || usage.input === null)) {
    return { usage: withUnknownPrompt(usage), guessed: usageOf({ input: usage.input }) ?? undefined };
  }
  const disjoint = withoutCacheInInput(usage);
  // An input count that is smaller than its cache counts cannot include them.
  return { usage: INPUT_WITHOUT_CACHE.test(scope) || disjoint.input === null ? usage : disjoint };
}

/** Murmur's plain counts are its own estimates. */
function murmurTokens(tokens: (...keys: string[]) => number | undefined): SpanTokens {
  const usage = usageOf({
    input: tokens("input_tokens_actual"),
    output: tokens("output_tokens_actual"),
    cacheRead: tokens("cached_tokens"),
    cacheWrite: tokens("cache_write_tokens"),
  });
  if (usage) return { usage };
  return { guessed: usageOf({ input: tokens("input_tokens"), output: tokens("output_tokens") }) ?? undefined };
}
