const PROVIDER_HOSTS: readonly (readonly [RegExp, string])[] = [
  [/(^|\.)anthropic\.com$/, "anthropic"],
  [/(^|\.)openai\.com$/, "openai"],
  [/\.azure\.com$/, "azure"],
  [/^bedrock.*\.amazonaws\.com$/, "bedrock"],
  [/\.googleapis\.com$/, "google"],
  [/(^|\.)openrouter\.ai$/, "openrouter"],
  [/(^|\.)deepseek\.com$/, "deepseek"],
  [/(^|\.)mistral\.ai$/, "mistral"],
  [/(^|\.)groq\.com$/, "groq"],
  [/(^|\.)x\.ai$/, "x-ai"],
  [/(^|\.)together\.(xyz|ai)$/, "together"],
  [/(^|\.)fireworks\.ai$/, "fireworks"],
  [/(^|\.)moonshot\.(ai|cn)$/, "moonshotai"],
];

/** The provider that serves a host. A driver's name or a request's path cannot say: many speak the same protocol. */
export function providerAt(host: string | undefined): string | undefined {
  return PROVIDER_HOSTS.find(([pattern]) => pattern.test(host ?? ""))?.[1];
}
