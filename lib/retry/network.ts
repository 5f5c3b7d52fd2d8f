import type { NetworkFault } from "./failure";

// In order: a DNS timeout is a timeout, and a connection limit or an unavailable destination passes like a drop.
const PATTERNS: readonly (readonly [NetworkFault, RegExp])[] = [
  ["timeout", /time[ _-]?out|timed[ _-]?out|eai_again|exceeded deadline|deadline exceeded/i],
  ["dropped", /connection[ _-]?limit|destination[ _-]?unavailable/i],
  ["refused", /connection[ _-]?refused|econnrefused|e(host|net)unreach/i],
  ["dns", /\bdns|enotfound|getaddrinfo|name resolution/i],
  ["tls", /\btls|\bssl|certificate|\bcert_/i],
  ["dropped", /connection[ _-]?(was )?(reset|closed|dropped|lost|terminated|aborted)|econnreset|epipe|socket hang up/i],
];

/** The kind of network failure that an error's code or text names, or null if it names none. */
export function networkFaultOf(codeOrMessage: string): NetworkFault | null {
  return PATTERNS.find(([, pattern]) => pattern.test(codeOrMessage))?.[0] ?? null;
}
