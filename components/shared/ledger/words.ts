import type { FindingRule } from "@/lib/contract/names";
import type { DeclarableCause, Gap } from "@/lib/core/ledger/gap";
import type { Extra } from "@/lib/core/ledger/usage";
import type { Billing, Reason, Stop } from "@/lib/core/ledger/words";
import type { Bucket } from "@/lib/core/pricing/price";

export const GLOSSARY = {
  dispatch: "One unit of work that a runtime wanted from a model. It takes one attempt, or several.",
  attempt: "One request to a provider, within a dispatch.",
  leg: "The provider and model that an attempt went to.",
  settlement:
    "What became of an attempt: ok, failed before generation, cancelled, or unknown (it may have been billed).",
  stop: "Why a failed or cancelled dispatch made no further attempt.",
  rescued: "Dispatches that succeeded, but needed more than one attempt.",
  success: "The share of finished dispatches that ended ok. Open ones are left out.",
  spend: "What can be priced exactly. Attempts that cannot be are counted apart, never as zero.",
  waiting: "The time spent between attempts, in backoff or on a provider's Retry-After.",
  latency: "How long the attempts that succeeded took. Refusals and other failures are left out.",
  working: "The time spent inside attempts.",
} as const;

export const STOP_WORDS: Record<Stop, { label: string; meaning: string }> = {
  max_retries: { label: "Retries used up", meaning: "The policy allowed no more retries." },
  retry_after: {
    label: "Retry-After too long",
    meaning: "The provider asked for a longer wait than the policy allows.",
  },
  deadline: { label: "Deadline", meaning: "There was no time left for another attempt." },
  not_retryable: { label: "Not retryable", meaning: "The policy does not retry this kind of failure." },
  vetoed: { label: "Vetoed", meaning: "The driver or the provider said that a retry would not help." },
  credential_rejected: { label: "Credential rejected", meaning: "The provider refused the key." },
  context_overflow: { label: "Context overflow", meaning: "The prompt was too long for the model." },
  attempt_ceiling: { label: "Attempt ceiling", meaning: "The limit on attempts across all legs was reached." },
  spend_ceiling: { label: "Spend ceiling", meaning: "Another attempt would have passed a spending limit." },
  circuit_open: { label: "Circuit open", meaning: "A breaker had taken the remaining legs out of use." },
  cancelled: { label: "Cancelled", meaning: "The caller called it off." },
  not_dispatched: { label: "Not dispatched", meaning: "No attempt was ever sent." },
  unknown: { label: "Unknown", meaning: "The record does not settle why it stopped." },
};

export const REASON_LABELS: Record<Reason, string> = {
  initial: "First attempt",
  retry: "Retry",
  route_fallback: "Fallback",
  endurance_retry: "Endurance pass",
  unknown: "Reason unknown",
};

export const BILLING_MEANINGS: Record<Billing, string> = {
  priced: "Its whole cost is known.",
  unpriced: "It used tokens that have no rate, or a token count is missing.",
  released: "Refused before generation, so presumed free.",
  unreported: "It reported no usage, and may have been billed.",
};

export const INFERENCES = {
  stop: "Inferred: the runtime gave no reason, so Legwork worked it out from the attempts and the policy.",
  leg: "Inferred: the record does not name this attempt's leg, so Legwork took it from the records around it.",
  latency: "Inferred from the times of the records around this attempt.",
  time: "Inferred: worked out from another recorded time and the known latencies and waits.",
  arrival: "The record had no time. This is when Legwork received it.",
} as const;

export const RATE_WORDS: Record<Bucket | Extra, string> = {
  input: "Fresh input",
  cache_read: "Cache read",
  cache_write: "Cache write",
  cache_write_1h: "Cache write, 1 h",
  output: "Output",
  input_audio: "Audio input",
  input_image: "Image input",
  input_video: "Video input",
  cache_audio_read: "Cached audio",
  cache_image_read: "Cached image",
  cache_video_read: "Cached video",
  output_audio: "Audio output",
  output_image: "Image output",
  output_video: "Video output",
  output_reasoning: "Reasoning",
  output_citation: "Citations",
  web_searches: "Web searches",
  storage_searches: "File searches",
  requests: "Requests",
};

/** Why a cost is not wholly known, naming the model, rate, field, tier or source. */
export function gapInWords({ cause, subject }: Gap): string {
  const rate = Object.entries(RATE_WORDS)
    .find(([name]) => name === subject)?.[1]
    .toLowerCase();
  switch (cause) {
    case "no_price":
      return subject ? `${subject}, which was billed, has no price` : "The model has no price";
    case "no_rate":
      return rate ? `Its price has no rate for ${rate}` : "Its price lacks a rate that was used";
    case "missing_count":
      return rate ? `The count of ${rate} is missing` : "An input or output count is missing";
    case "unread_field":
      return `Legwork does not know how “${subject}” is billed`;
    case "unknown_tier":
      return `There is no price for “${subject}”`;
    case "cache_unreported":
      return `The source “${subject}” does not say how much input was cached`;
    case "cache_lifetime":
      return `“${subject}” does not say how much was written to the cache for how long`;
    case "cache_overlap":
      return `“${subject}” may or may not overlap the other counts`;
  }
}

/** The button that closes each kind of gap, and what the owner then says of its subject. */
export const DECLARATION_WORDS: Record<DeclarableCause, { action: string; claim: string }> = {
  unread_field: { action: "Declare it free", claim: "costs nothing extra" },
  unknown_tier: { action: "Price the tier", claim: "costs a multiple of the standard price" },
  cache_unreported: { action: "Declare no cache", claim: "reports calls that use no cache" },
  cache_lifetime: { action: "Declare 5 minutes", claim: "reports cache writes that last five minutes" },
  cache_overlap: { action: "Declare overlap", claim: "overlaps the input and cache counts" },
};

export const RULE_LABELS: Record<FindingRule, string> = {
  outage: "Outage",
  rate_limited: "Over a rate limit",
  retry_after_ignored: "Retry-After ignored",
  hopeless_retries: "Hopeless retries",
  stacked_retries: "Stacked retries",
  no_jitter: "No jitter",
  cap_too_short: "Cap too short",
  unpriced_model: "Unpriced model",
  prefix_churn: "Changing prefix",
  model_switch: "Model switch",
  hidden_retries: "Hidden retries",
  spend_jump: "Spend jump",
};
