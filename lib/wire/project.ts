export const DEFAULT_PROJECT = "default";
export const DEMO_PROJECT = "demo";

export const MAX_RETENTION_DAYS = 3650;

export const PROJECT_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,63}$/u;
export const PROJECT_NAME_RULE = "up to 64 letters, digits, spaces, dots, dashes and underscores";

export type * from "./schemas/project";
