import type { EvidenceKind } from "@/lib/contract/names";
import type { AttemptReply, DispatchReply } from "@/lib/contract/schemas/dispatch";
import type { WhatIfAttempt } from "@/lib/contract/schemas/simulate";
import { legKey } from "@/lib/core/ledger/leg";
import type { Leg } from "@/lib/core/ledger/words";

/** What the timeline needs of an attempt, whether it was recorded or simulated. */
export type TrackAttempt = Omit<WhatIfAttempt, "evidence" | "cost_usd"> & { evidence?: EvidenceKind };

/** A point on the axis. */
export interface Moment {
  /** Known time since the dispatch's start. */
  ms: number;
  /** How many spans of unknown length at this same `ms` lie before it. */
  past: number;
}

export interface Span {
  from: Moment;
  to: Moment;
  /** Null where its length was not recorded. */
  ms: number | null;
}

export interface Step {
  attempt: TrackAttempt;
  lane: number;
  /** The time for which a pace held a first attempt back. A later attempt's hold is part of the wait before it. */
  hold: Span | null;
  bar: Span;
  /** Null after a last attempt that no wait followed. */
  wait: Span | null;
}

/** One run of a dispatch, laid out in time. */
export interface Track {
  legs: Leg[];
  steps: Step[];
  /** The `ms` of each span whose length nothing in the record tells. */
  breaks: number[];
  end: Moment;
}

export function recordedAttempts({ attempts, started_at }: DispatchReply): TrackAttempt[] {
  const offsetOf = (attempt: AttemptReply) => Date.parse(attempt.started_at) - Date.parse(started_at);
  // Where the record gives no time for a first attempt, it has the dispatch's, which leaves no room for its hold.
  const [first] = attempts;
  const shiftMs = first?.paced_ms ? Math.max(0, first.paced_ms - offsetOf(first)) : 0;
  return attempts.map((attempt) => ({ ...attempt, offset_ms: offsetOf(attempt) + shiftMs }));
}

export function layTrack(attempts: readonly TrackAttempt[]): Track {
  const legs = new Map(attempts.map(({ leg }) => [legKey(leg), leg]));
  const lanes = [...legs.keys()];
  const breaks: number[] = [];
  let now: Moment = { ms: 0, past: 0 };

  function advance(ms: number): void {
    if (ms > 0) now = { ms: now.ms + ms, past: 0 };
  }

  /** A span of unknown length fills the room that the record leaves for it. With no room it breaks the axis. */
  function span(ms: number | null, roomMs: number): Span {
    const from = now;
    // Start times are rounded to the millisecond, so a gap of 1 ms may be no gap at all.
    if (ms === null && roomMs <= 1) {
      breaks.push(now.ms);
      now = { ...now, past: now.past + 1 };
    } else {
      advance(ms ?? roomMs);
    }
    return { from, to: now, ms };
  }

  const steps = attempts.map((attempt, index): Step => {
    const hold = index === 0 && attempt.paced_ms ? span(attempt.paced_ms, 0) : null;
    advance(attempt.offset_ms - now.ms);
    const next = attempts[index + 1];
    const nextMs = next?.offset_ms ?? now.ms;
    const barRoomMs = attempt.delay_ms === null ? 0 : nextMs - now.ms - attempt.delay_ms;
    const bar = span(attempt.latency_ms, barRoomMs);
    const wait = next || attempt.delay_ms !== null ? span(attempt.delay_ms, nextMs - now.ms) : null;
    return { attempt, lane: lanes.indexOf(legKey(attempt.leg)), hold, bar, wait };
  });
  return { legs: [...legs.values()], steps, breaks, end: now };
}
