import type { Tags } from "./dispatch";
import type { TimeBasis } from "./words";

export type EventFields = Record<string, string | number | null>;

/** Something in a session that is no attempt: a limit hit, a spend ceiling, a deadline, a channel ending. */
export interface SessionEvent {
  id: string;
  event: string;
  sessionId: string | null;
  runtime: string | null;
  tags: Tags;
  /** Epoch milliseconds. */
  at: number;
  timeBasis: TimeBasis;
  message: string | null;
  /** What this kind of event adds, under its wire names. */
  fields: EventFields;
}
