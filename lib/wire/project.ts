export const DEFAULT_PROJECT = "default";
export const DEMO_PROJECT = "demo";

export const PROJECT_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,63}$/u;
export const PROJECT_NAME_RULE = "up to 64 letters, digits, spaces, dots, dashes and underscores";

export interface ProjectReply {
  name: string;
  /** The starts of its first and last dispatches. Null while it has none. */
  first_started_at: string | null;
  last_started_at: string | null;
}
