/** What a replay had to assume. Each becomes a warning, with a count of the dispatches that it touched. */
export const NOTES = [
  "no_traffic",
  "coverage_gap",
  "after_record",
  "no_times",
  "refused_wait",
  "longer_timeout",
  "transient_fault",
  "unknown_time_scale",
  "unexplained_limit",
  "limited",
  "untested_failure",
  "fault_on_fallback",
  "persistent_fault",
  "flaky_request",
  "unexplained_stop",
  "outside_stop",
  "assumed_wait",
  "untimed_limit",
  "rate_limit",
  "model_switch",
  "bounded",
] as const;
export type Note = (typeof NOTES)[number];

/** A set of notes, one bit each. */
export type Notes = number;

export const NOTE = Object.fromEntries(NOTES.map((note, bit) => [note, 1 << bit])) as Record<Note, Notes>;

/** An attempt with any of these notes counts as unsupported. */
export const UNSUPPORTED: Notes =
  NOTE.no_traffic |
  NOTE.coverage_gap |
  NOTE.after_record |
  NOTE.no_times |
  NOTE.refused_wait |
  NOTE.longer_timeout |
  NOTE.transient_fault |
  NOTE.unknown_time_scale |
  NOTE.unexplained_limit;

/** These widen the intervals to the best and the worst that could have happened. */
export const IN_DOUBT: Notes =
  (UNSUPPORTED & ~NOTE.coverage_gap) |
  NOTE.limited |
  NOTE.untested_failure |
  NOTE.fault_on_fallback |
  NOTE.persistent_fault |
  NOTE.flaky_request;
