import type { Basis, Leg, Stop } from "@/lib/ledger/words";

/** What can follow an attempt that carried a Retry-After. The filter `wait` takes these. */
export const SEQUELS = ["honoured", "too_soon", "unrecorded", "moved_on", "gave_up"] as const;
export type Sequel = (typeof SEQUELS)[number];

/** How many dispatches made an n-th attempt, and what came of it. */
export interface ReachRow {
  /** From 1. */
  attempt: number;
  reached: number;
  /** Dispatches that this attempt answered. Past the first, these are the rescued. */
  answered: number;
  /** Failed or cancelled dispatches whose last attempt this was. */
  stopped: number;
}

/** Stops, by the leg of the dispatch's last attempt. */
export interface LegStopRow {
  leg: Leg;
  stop: Stop;
  basis: Basis;
  dispatches: number;
}

/** Waits before a retry on the same leg, where the provider had asked for one. Both are rounded to two digits. */
export interface WaitRow {
  requested_ms: number;
  actual_ms: number;
  /** Judged before rounding. */
  too_soon: boolean;
  count: number;
}

/** `GET /retries`. */
export interface RetriesReply {
  reach: ReachRow[];
  stops_by_leg: LegStopRow[];
  waits: {
    rows: WaitRow[];
    /** What followed each attempt that carried a Retry-After. These add up to all such attempts. */
    honoured: number;
    too_soon: number;
    unrecorded: number;
    moved_on: number;
    gave_up: number;
  };
}
