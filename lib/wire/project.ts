export const DEFAULT_PROJECT = "default";
export const DEMO_PROJECT = "demo";

export interface ProjectReply {
  name: string;
  /** The starts of its first and last dispatches. Null while it has none. */
  first_started_at: string | null;
  last_started_at: string | null;
}
