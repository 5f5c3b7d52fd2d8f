import { withoutQuotedBodies } from "./error-body";

export const MAX_ERROR_LENGTH = 2000;

export const MASK = "[masked]";

// A secret may be quoted inside JSON, a Python repr or a URL, so each delimiter has its escaped spellings too.
const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|%(?:25)?[\da-fA-F]{2}))`;
const QUOTE = String.raw`(?:\\{0,4}["']|%2[27])`;
const ASSIGNED = String.raw`(?:${QUOTE}?\s{0,3}(?:=>|[:=]|%(?:25)?3[AD])\s{0,3}b?${QUOTE}?|${QUOTE},\s?b?${QUOTE})`;
const TOKEN = String.raw`(?:[\w.~+/=-]|%(?!2[0267])[\dA-F]{2})`;

const KEY_OWNER = "api|access|secret|subscription|private|account|master|auth|openai|azure|anthropic|gemini|google";
export const KEY_NAME = `(?:${KEY_OWNER})[_ -]?key|token|secret|credentials?|authorization|signature`;
export const PASSWORD_NAME = "password|passwd|passphrase|pwd";

const KEY_PREFIX =
  "(?:lwk|sk|rk|gsk|xai|hf|r8|pplx|nvapi|fw|csk|tgp|whsec|gh[pousr]|github_pat|glpat|xox[abprs]|GOCSPX|bedrock-api-key)[-_]";
/** A long unbroken run, or upper case, lower case and digits together. A name such as `xai-grok-4-fast` has neither. */
const LOOKS_RANDOM = String.raw`(?=[\w-]{0,200}?[A-Za-z0-9]{16}|(?=[\w-]{0,200}[A-Z])(?=[\w-]{0,200}[a-z])(?=[\w-]{0,200}\d)[\w-]{20})`;
const KEY_SHAPES = [
  String.raw`${KEY_PREFIX}${LOOKS_RANDOM}[\w=-]+`,
  String.raw`AIza[\w-]{20,}|ya29\.[\w.-]{20,}|1//0[\w-]{30,}`,
  String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}|ABSK[\w+/=]{20,}`,
  String.raw`eyJ[\w-]{10,4000}\.[\w-]{10,}\.[\w-]*`,
];

// In each pattern, the first group is the text before the secret, which stays.

const KEYS = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,20}-----)?/g,
  new RegExp(`()${START}(?:${KEY_SHAPES.join("|")})`, "g"),
  new RegExp(String.raw`(${START}(?:Bearer|Basic)(?: +|\+|%20))(?=${TOKEN}{0,23}\d|${TOKEN}{24})${TOKEN}{8,}`, "gi"),
  new RegExp(
    `((?:${KEY_NAME}|(?:[?&]|%3F|%26)(?:key|sig))${ASSIGNED})(?=${TOKEN}{0,15}\\d|${TOKEN}{16})${TOKEN}{10,}`,
    "gi",
  ),
];

const PASSWORDS = [
  // All that stands before a URL's host. Digits and then a slash after the colon are a port.
  /(:\\?\/\\?\/)(?:[^\s/@:]{0,256}:(?!\d+(?:[/?#\\"',)]|$))\S{1,256}|[^\s/@"']{1,256})(?=@[\w[])/g,
  /(%3A%2F%2F)(?:(?!%2F)[\w.%-]){1,512}(?=%40)/gi,
  new RegExp(String.raw`((?:${PASSWORD_NAME})${ASSIGNED})(?:(?<=["'])[^"'\\\n]+|[^\s"'\\&,;)]+)`, "gi"),
];

/** An error has no ids to keep apart, so in one it is enough that something may be a key. */
const IN_ERRORS = [
  new RegExp(String.raw`()${START}(?:${KEY_PREFIX}|pk[-_])[\w-]{8,}`, "g"),
  /(\bkey(?: provided)?:? ["']?)(?=[\w+/=-]{0,40}\d)[\w+/=-]{16,}/gi,
  /(Illegal header value b?["'])[^"']+/g,
  /(Headers\.\w+: ")[^"]+(?=" is an invalid header value)/g,
];
const SPEAKS_OF_KEYS = /key|auth|credential|secret|token\b|header|signature|\b40[13]\b/i;
/** Azure's, Mistral's and AWS's secrets have no prefix. An id has one, such as `req_`, or is called an id. */
const BARE_KEYS = [
  new RegExp(
    String.raw`()${START}(?<![_-]|[iI][dD]\W{1,4})(?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z])[A-Za-z0-9]{32,}`,
    "g",
  ),
  /()(?<![\w/+.-])(?=[\w/+]{0,39}[A-Z])(?=[\w/+]{0,39}[a-z])(?=[\w/+]{0,39}\d)[A-Za-z0-9/+]{40}(?![\w/+])/g,
];

/** Every other pattern needs a space or a sign, so an id or a name can hold a secret only if it has a key's shape. */
const MAY_HOLD_SECRET = new RegExp(String.raw`[^\w./-]|${KEY_SHAPES.join("|")}`);

/** The text with its keys and passwords masked. `maskOf` gives what stands in for a key. */
export function withoutSecrets(text: string, maskOf: (key: string) => string = () => MASK): string {
  return MAY_HOLD_SECRET.test(text) ? replacing(KEYS, replacing(PASSWORDS, text), maskOf) : text;
}

/** An error as it is stored: without the bodies that it quotes, without secrets, and cut to length. */
export function maskedError(text: string): string {
  // More than is kept is masked, so that a secret across the cut is still recognised.
  const reduced = withoutQuotedBodies(text).slice(0, 2 * MAX_ERROR_LENGTH);
  const guesses = SPEAKS_OF_KEYS.test(reduced) ? [...IN_ERRORS, ...BARE_KEYS] : IN_ERRORS;
  return cutError(replacing(guesses, withoutSecrets(reduced)));
}

/** Cuts an error to length without splitting a character. */
export function cutError(text: string): string {
  const splitsPair = (text.codePointAt(MAX_ERROR_LENGTH - 1) ?? 0) > 0xffff;
  return storable(text.slice(0, splitsPair ? MAX_ERROR_LENGTH - 1 : MAX_ERROR_LENGTH));
}

/** Postgres refuses a NUL or half a surrogate pair, and would fail the whole batch. */
export function storable(text: string): string {
  const whole = text.toWellFormed();
  return whole.includes("\0") ? whole.replaceAll("\0", "\uFFFD") : whole;
}

function replacing(patterns: readonly RegExp[], text: string, maskOf: (secret: string) => string = () => MASK): string {
  return patterns.reduce(
    (rest, pattern) => rest.replace(pattern, (found, before: string) => before + maskOf(found.slice(before.length))),
    text,
  );
}
