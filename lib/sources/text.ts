export const MAX_ERROR_LENGTH = 2000;

const SECRETS: readonly (readonly [RegExp, string])[] = [
  [/(?<![A-Za-z0-9])(?:lwk|sk|pk|rk|gsk|xai|hf|r8|pplx|nvapi|fw|csk|gh[pousr])[-_][\w-]{8,}/g, "[masked]"],
  [/(?<![A-Za-z0-9])(?:AIza[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]*)/g, "[masked]"],
  [/\b(Bearer|Basic) +(?=[\w.~+/=-]*\d|[\w.~+/=-]{24})[\w.~+/=-]{8,}/gi, "$1 [masked]"],
  [/((?:api[_ -]?key|[?&]key|token|secret|password)\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?)[\w.~+/=-]{16,}/gi, "$1[masked]"],
];

/** Postgres refuses a NUL or half a surrogate pair, and would fail the whole batch. */
export function storable(text: string): string {
  const whole = text.toWellFormed();
  return whole.includes("\0") ? whole.replaceAll("\0", "\uFFFD") : whole;
}

/** Error text as it is stored: keys masked, cut to length without splitting a character. */
export function scrubbed(text: string): string {
  // Masking comes first, on more than is kept, so that a key across the cut is still recognised.
  let masked = text.slice(0, 2 * MAX_ERROR_LENGTH);
  for (const [pattern, mask] of SECRETS) masked = masked.replace(pattern, mask);
  const splitsPair = (masked.codePointAt(MAX_ERROR_LENGTH - 1) ?? 0) > 0xffff;
  return storable(masked.slice(0, splitsPair ? MAX_ERROR_LENGTH - 1 : MAX_ERROR_LENGTH));
}
