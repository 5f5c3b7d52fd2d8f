import type { SearchPoint } from "./schemas/search";

export const DEFAULT_PROJECT = "default";
export const DEMO_PROJECT = "demo";

export const MAX_RETENTION_DAYS = 3650;
/** After a restore, retention deletes nothing for this long. */
export const RETENTION_HOLD_DAYS = 7;

export const PROJECT_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,63}$/u;
export const PROJECT_NAME_RULE = "up to 64 letters, digits, spaces, dots, dashes and underscores";

export const LOGIN_PATH = "/login";

/** The login page, which leads on to `next`. */
export function loginPath(next: string): string {
  return next === "/" ? LOGIN_PATH : `${LOGIN_PATH}?${new URLSearchParams({ next })}`;
}

/** In a reply to an ingest. Its value changes when the project is deleted and made again, or restored. */
export const PROJECT_INSTANCE_HEADER = "legwork-project-instance";

/** `true` lets a read be served from a replica, and `false` keeps a simulation on the primary. */
export const MAY_LAG_HEADER = "legwork-may-lag";

export const KEY_SCOPES = ["ingest", "read", "admin"] as const;
export type KeyScope = (typeof KEY_SCOPES)[number];

/** What a route asks of its caller: nothing, any of the project's keys, one with that scope, or the password itself. */
export type Access = "open" | "key" | KeyScope | "owner";

/** `admin` may do all that the other two may, in its own project. */
export function grants(scope: KeyScope | "owner", access: Access): boolean {
  return scope === "owner" || access === "key" || scope === access || (scope === "admin" && access !== "owner");
}

/** Who is looking at a page. */
export interface Viewer {
  hasPassword: boolean;
  scope: KeyScope | "owner";
  /** The one project that a login by key can see. */
  project: string | null;
}

/** The server hands Next the `Viewer` in this request header, as URL-encoded JSON. It only decides what is shown. */
export const VIEWER_HEADER = "legwork-viewer";

/** Stands in a path for the id that the query's `id` gives. */
export const ID_IN_QUERY = "-";

/** How to name a dispatch or a session in a URL. URL parsers remove the segments `.` and `..`, even when escaped. */
export function idInUrl(id: string): { segment: string; query: Record<string, string> } {
  if (id === "." || id === "..") return { segment: ID_IN_QUERY, query: { id } };
  return { segment: encodeURIComponent(id), query: {} };
}

/** The orders of `GET /dispatches`. Where the value to sort by is unknown, a dispatch comes last. */
export const DISPATCH_ORDERS = ["newest", "oldest", "slowest", "costliest", "most_attempts", "most_waiting"] as const;
export type DispatchOrder = (typeof DISPATCH_ORDERS)[number];

/** The events that say a session ran into something. */
export const LIMIT_EVENTS = ["limit", "spend_ceiling", "deadline"] as const;
/** The stops that say the same. Each has the name of its event. */
export const LIMIT_STOPS = ["spend_ceiling", "deadline"] as const;

export const SESSION_ORDERS = ["newest", "costliest", "most_failed", "most_dispatches", "most_limits"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];

/** What can follow an attempt that carried a Retry-After. The filter `wait` takes these. */
export const SEQUELS = ["honoured", "too_soon", "unrecorded", "moved_on", "gave_up"] as const;
export type Sequel = (typeof SEQUELS)[number];

/** What a change in spend is split into, in the order in which they are applied. */
export const SPEND_PARTS = ["volume", "tokens", "cache", "model_mix", "other", "retries"] as const;
export type SpendPart = (typeof SPEND_PARTS)[number];

export const FINDING_RULES = [
  "outage",
  "rate_limited",
  "retry_after_ignored",
  "hopeless_retries",
  "stacked_retries",
  "no_jitter",
  "cap_too_short",
  "unpriced_model",
  "prefix_churn",
  "model_switch",
  "hidden_retries",
  "spend_jump",
] as const;
export type FindingRule = (typeof FINDING_RULES)[number];

/** A rule can have a finding for each of thousands of models or sessions. A reply lists this many, and counts the rest. */
export const MOST_FINDINGS_OF_A_RULE = 20;

export const SEVERITIES = ["high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** No ordinary backoff outlasts an outage this long, so it needs another fix than a shorter one. */
export const LONG_OUTAGE_MS = 2 * 60_000;

/** How a simulated attempt is known: it is in the record, it was drawn from nearby traffic, or nothing was near. */
export const EVIDENCE_KINDS = ["replayed", "modelled", "unsupported"] as const;
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number];

/** The figures for which the simulator has a stated accuracy, and says when the record cannot support it. */
export const JUDGED_FIGURES = ["failed", "attempts", "mean_duration"] as const;
export type JudgedFigure = (typeof JUDGED_FIGURES)[number];

/** The runtimes and clients whose settings a search can be held to. */
export const SEARCH_RUNTIMES = [
  "murmur",
  "vakyartha",
  "roder",
  "xeno",
  "openai-6",
  "openai-7",
  "openai-python",
  "anthropic",
  "anthropic-python",
  "vercel-ai",
  "litellm",
] as const;
export type SearchRuntime = (typeof SEARCH_RUNTIMES)[number];

/** Where no policy is declared and no attempt failed, trials start from one that assumes nothing: no retries. */
export const NO_RETRIES = { preset: "openai-6", max_retries: 0 } as const;

/** Unless it is told otherwise, a search keeps p99 within this many times the record's. */
export const P99_GROWTH = 3;

export function isSamePoint(point: SearchPoint, other: SearchPoint | null): boolean {
  return JSON.stringify(point.policy) === JSON.stringify(other?.policy);
}

/** What a version of a named policy did to failures, against the policy before it. */
export const HELP_VERDICTS = ["helped", "hurt", "no_difference", "too_little_traffic", "cannot_tell"] as const;
export type HelpVerdict = (typeof HELP_VERDICTS)[number];

/** Where `legwork serve` listens, and so where the command and the snippets send by default. */
export const DEFAULT_URL = "http://127.0.0.1:4318";
