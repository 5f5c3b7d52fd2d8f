import {
  attempts,
  dispatches,
  events,
  ingestErrors,
  keys,
  prices,
  rates,
  records,
  rollupChanges,
  rollups,
} from "./schema";

/** Every table that holds a project's data, each after any that it refers to. Backups and deletion go by this list. */
export const PROJECT_TABLES = [
  keys,
  prices,
  rates,
  dispatches,
  attempts,
  events,
  records,
  ingestErrors,
  rollups,
  rollupChanges,
] as const;
