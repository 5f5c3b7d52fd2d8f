import type { EventFields } from "@/lib/ledger/event";
import type { Usd } from "@/lib/ledger/money";
import type { Leg, Outcome, Stop, TimeBasis } from "@/lib/ledger/words";
import type { Totals } from "./totals";

/** The events that say a session ran into something. */
export const LIMIT_EVENTS = ["limit", "spend_ceiling", "deadline"] as const;

export const SESSION_ORDERS = ["newest", "costliest", "most_failed", "most_dispatches", "most_limits"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];

export interface EventReply {
  id: string;
  event: string;
  session_id: string | null;
  runtime: string | null;
  at: string;
  time_basis: TimeBasis;
  message: string | null;
  /** What this kind of event adds, such as a limit's `kind`, `current`, `limit` and `decision`. */
  fields: EventFields;
}

/** `GET /events`: newest first. */
export interface EventPage {
  rows: EventReply[];
  next_cursor: string | null;
}

/** Its totals cover what the filter selects. */
export interface SessionRow extends Totals {
  id: string;
  runtime: string | null;
  /** Of its first and last selected dispatch or limit event. */
  first_at: string;
  last_at: string;
  /** How many of each of `LIMIT_EVENTS` it had in the time range. */
  limits: Partial<Record<(typeof LIMIT_EVENTS)[number], number>>;
}

/** `GET /sessions`. */
export interface SessionPage {
  rows: SessionRow[];
  next_cursor: string | null;
}

/** A dispatch, cut down to what a session's timeline draws. */
export interface SessionDispatch {
  id: string;
  purpose: string | null;
  started_at: string;
  time_basis: TimeBasis;
  /** Null unless the whole span is known. */
  duration_ms: number | null;
  /** To the last instant that is known to belong to it. */
  at_least_ms: number;
  outcome: Outcome;
  stop: Stop | null;
  attempts: number;
  /** Its last attempt's. */
  leg: Leg | null;
  known_usd: Usd | null;
  /** Known spend so far, this dispatch included. Null while none is known and some is unknown. */
  cumulative_usd: Usd | null;
  /** Reported tokens so far, in all buckets. Null while none is reported. */
  cumulative_tokens: number | null;
  /** Attempts so far that are unpriced or unreported. Above 0, the running totals are lower bounds. */
  unknown_so_far: number;
}

/** `GET /sessions/{id}`: the whole session, whatever the time range. */
export interface SessionReply {
  id: string;
  runtime: string | null;
  totals: Totals;
  /** From its latest `spend_ceiling` event, else from its policy's `session_ceiling_usd`. */
  ceiling: { amount: number; unit: string | null } | null;
  /** Oldest first. */
  dispatches: SessionDispatch[];
  events: EventReply[];
  /** It has more dispatches or events than one reply holds, and the latest are left out. `totals` covers them all. */
  truncated: boolean;
}
