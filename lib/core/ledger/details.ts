/**
 * The fields that an attempt merely carries: no rule of the ledger needs to know of them. An entry here gives the field
 * in a receipt, its column, its part of the record's digest, and its place in replies, exports and the OpenAPI document.
 */
export const DETAILS = {
  answeredBy: {
    name: "answered_by",
    kind: "name",
    about: "The model that the reply named. It picks the catalogue's price.",
  },
  serviceTier: { name: "service_tier", kind: "name", about: "The tier that served it, such as `flex` or `priority`." },
  firstTokenMs: { name: "first_token_ms", kind: "duration", about: "From the start of a stream to its first token." },
  pacedMs: {
    name: "paced_ms",
    kind: "duration",
    about: "How long `pace` held it back. After a first attempt, that is a part of the previous one's `delay_ms`.",
  },
  rateLimit: { name: "rate_limit", kind: "limits", about: "The limits that the reply's headers stated." },
  replyId: {
    name: "reply_id",
    kind: "name",
    about: "The provider's id of its reply, such as `msg_…` or `chatcmpl-…`.",
  },
  requestId: { name: "request_id", kind: "name", about: "The provider's id of the request, from the reply's headers." },
} as const;

export interface StatedLimits {
  requests_per_minute?: number | undefined;
  tokens_per_minute?: number | undefined;
}

interface Kinds {
  name: string;
  duration: number;
  limits: StatedLimits;
}

type Key = keyof typeof DETAILS;
type Detail = (typeof DETAILS)[Key];

export type AttemptDetails = { -readonly [Each in Key]: Kinds[(typeof DETAILS)[Each]["kind"]] | null };
/** Something for each detail, by its key or by its name, whose type follows from the detail's kind. */
export type ByKey<ByKind extends Record<keyof Kinds, unknown>> = {
  [Each in Key]: ByKind[(typeof DETAILS)[Each]["kind"]];
};
export type ByName<ByKind extends Record<keyof Kinds, unknown>> = {
  [Each in Detail as Each["name"]]: ByKind[Each["kind"]];
};

const ENTRIES = Object.entries(DETAILS) as [Key, Detail][];

export function byKey<Result = AttemptDetails>(value: (detail: Detail, key: Key) => unknown): NoInfer<Result> {
  // A loop, since this runs for every attempt that is stored, and `Object.fromEntries` takes several times as long.
  const result: Record<string, unknown> = {};
  for (const [key, detail] of ENTRIES) result[key] = value(detail, key);
  return result as Result;
}

export function byName<Result = ByName<{ [Kind in keyof Kinds]: Kinds[Kind] | null }>>(
  value: (detail: Detail, key: Key) => unknown,
): NoInfer<Result> {
  return Object.fromEntries(ENTRIES.map(([key, detail]) => [detail.name, value(detail, key)])) as Result;
}
