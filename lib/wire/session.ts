export type * from "./schemas/session";

/** The events that say a session ran into something. */
export const LIMIT_EVENTS = ["limit", "spend_ceiling", "deadline"] as const;

export const SESSION_ORDERS = ["newest", "costliest", "most_failed", "most_dispatches", "most_limits"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];
