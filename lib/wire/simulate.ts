import type { Usd } from "@/lib/ledger/money";
import type { Domain, Leg, Outcome, Reason, Settlement, Stop } from "@/lib/ledger/words";
import type { Policy, PolicyInput, PresetName } from "@/lib/retry";
import type { FilterInput } from "./filter";

/** A 90% interval, `[low, high]`. It covers doubt about the model as well as the luck of the draws. */
export type Interval = [number, number];

/** How a simulated attempt is known: it is in the record, it was drawn from nearby traffic, or nothing was near. */
export const EVIDENCE_KINDS = ["replayed", "modelled", "unsupported"] as const;
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number];
export type Evidence = Record<EvidenceKind, number>;

/** `POST /api/v1/simulate` */
export interface SimulateRequest {
  filter?: FilterInput;
  /** Keys laid over a preset's, which is `murmur` unless one is named. */
  policy: PolicyInput;
  /** The same request gives the same reply. Default 1. */
  seed?: number;
}

/** Over whole dispatches, waits included. All null where no dispatch has a known duration. */
export interface DurationFigures {
  mean: number | null;
  p50: number | null;
  p95: number | null;
  p99: number | null;
}

/** What a set of dispatches came to. Null always means "not known". */
export interface Figures {
  /** Dispatches whose outcome is `failed`. Cancelled and open ones are not among them. */
  failed: number;
  outcomes: Record<Outcome, number>;
  attempts: number;
  duration_ms: DurationFigures;
  /** Dispatches left out of `duration_ms`, because a latency or a wait in them is not known. */
  unknown_durations: number;
  /** The sum of the known waits: a lower bound where `unrecorded_waits` is above 0. */
  waiting_ms: number | null;
  unrecorded_waits: number;
  /** Known spend: a lower bound where `unknown_costs` is above 0. */
  spend_usd: Usd | null;
  /** Attempts that are unpriced, or that may have been billed and have no usage. */
  unknown_costs: number;
  stops: Partial<Record<Stop, number>>;
}

/** Means over several runs, so counts may be fractional. Where nothing was modelled, an interval has no width. */
export interface SimulatedFigures extends Figures {
  failed_interval: Interval;
  attempts_interval: Interval;
  mean_duration_interval: Interval | null;
  p95_duration_interval: Interval | null;
  waiting_interval: Interval | null;
  spend_interval: [Usd, Usd] | null;
}

/** Dispatches that took from `from_ms` up to, but not including, `to_ms`. Bins are in order, on a log scale. */
export interface DurationBin {
  from_ms: number;
  to_ms: number;
  recorded: number;
  simulated: number;
}

/** How one dispatch ended. */
export interface Fate {
  outcome: Outcome;
  stop: Stop | null;
  attempts: number;
  duration_ms: number | null;
}

export interface ChangedDispatch {
  id: string;
  session_id: string | null;
  started_at: string;
  /** Its first leg. Null if it had no attempt. */
  leg: Leg | null;
  recorded: Fate;
  /** One run in which the outcome changed. */
  simulated: Fate;
  /** The share of runs in which the outcome changed, above 0 and up to 1. */
  probability: number;
}

export interface Changed {
  /** Dispatches that did not succeed and now would. */
  rescued: number;
  /** Dispatches that succeeded and now would not. */
  lost: number;
  /** At most 50, the likeliest first, with both kinds among them. */
  rows: ChangedDispatch[];
}

/** Set where the window is too large to replay whole. Counts and sums are then scaled up to the whole window. */
export interface Sampling {
  /** The most dispatches that are replayed. */
  limit: number;
  /** How many were. */
  sampled: number;
}

export interface RecordedPolicy {
  /** The whole policy that most of these dispatches ran under. Send it as `policy` to reproduce their record. */
  policy: Policy;
  /** The share of the dispatches that ran under it, up to 1. */
  share: number;
}

export interface SimulateReply {
  dispatches: number;
  /** The request's policy with every key filled in. */
  policy: Policy;
  /** Null where the records declare no policy and come from no known runtime. */
  recorded_policy: RecordedPolicy | null;
  recorded: Figures;
  simulated: SimulatedFigures;
  /** Counts simulated attempts, so it adds up to `simulated.attempts`. */
  evidence: Evidence;
  /** The legs with traffic in the window, busiest first: the choices for a ladder. */
  legs: Leg[];
  histogram: DurationBin[];
  changed: Changed;
  /** How many runs the means are over. 1 where the replay is exact. */
  runs: number;
  sampling: Sampling | null;
  /** Plain sentences. */
  warnings: string[];
}

/** The runtimes and clients whose settings a search can be held to. */
export const SEARCH_RUNTIMES = [
  "murmur",
  "vakyartha",
  "roder",
  "xeno",
  "openai-6",
  "openai-7",
  "anthropic",
  "vercel-ai",
] as const satisfies readonly PresetName[];
export type SearchRuntime = (typeof SEARCH_RUNTIMES)[number];

export interface SearchLimits {
  /** The longest acceptable p95 of a dispatch's duration. */
  p95_ms?: number;
  /** How far known spend may rise over the recorded spend: 0.02 is 2%. */
  spend_increase?: number;
}

/** `POST /api/v1/simulate/search` */
export interface SearchRequest {
  filter?: FilterInput;
  limits?: SearchLimits;
  /** Vary only the settings that this runtime really has. Left out, any key of a policy may vary. */
  runtime?: SearchRuntime;
  seed?: number;
}

/** A policy as a runtime's own configuration, to paste. With no runtime it is the policy's JSON. */
export interface Configuration {
  language: "yaml" | "toml" | "json" | "javascript";
  /** Where it goes, such as "the capsule manifest". */
  where: string;
  text: string;
}

export interface SearchPoint {
  /** A preset and the keys that differ from it. `POST /api/v1/simulate` takes it as it is. */
  policy: PolicyInput;
  /** A few words, such as "6 retries from 4 s". */
  label: string;
  configuration: Configuration;
  failed: number;
  failed_interval: Interval;
  attempts: number;
  mean_ms: number | null;
  p95_ms: number | null;
  spend_usd: Usd | null;
  /** Whether the upper ends of its p95 and spend intervals are within the limits. */
  within_limits: boolean;
}

export interface SearchReply {
  dispatches: number;
  recorded: Figures;
  limits: SearchLimits;
  runtime: SearchRuntime | null;
  /** How many policies were tried. */
  tried: number;
  /** The policies that no other beats on failures, p95 and spend together, fewest failures first. */
  frontier: SearchPoint[];
  /** The point with the fewest failures within the limits. It is on the frontier. Null if none is within them. */
  best: SearchPoint | null;
  sampling: Sampling | null;
  warnings: string[];
}

/** `POST /api/v1/simulate/dispatch`: one dispatch under another policy. */
export interface WhatIfRequest {
  id: string;
  policy: PolicyInput;
  /** The window to learn from. Left out, or if it does not hold the dispatch, it is the dispatch's own day (UTC). */
  filter?: FilterInput;
  seed?: number;
}

export interface WhatIfAttempt {
  ordinal: number;
  evidence: EvidenceKind;
  reason: Reason;
  leg: Leg;
  /** From the dispatch's start. Where an earlier latency or wait is unknown, it is the earliest possible. */
  offset_ms: number;
  latency_ms: number | null;
  /** The wait that follows this attempt. */
  delay_ms: number | null;
  retry_after_ms: number | null;
  settlement: Settlement;
  domain: Domain | null;
  status: number | null;
  /** Known spend, or null where none of it is known. */
  cost_usd: Usd | null;
}

export interface WhatIfReply {
  id: string;
  policy: Policy;
  recorded: Fate;
  /** A typical run: of those with the likeliest outcome, the one of median length. */
  simulated: Fate & { waiting_ms: number | null; spend_usd: Usd | null };
  attempts: WhatIfAttempt[];
  /** The share of runs that end in each outcome. */
  outcomes: Record<Outcome, number>;
  runs: number;
  warnings: string[];
}
