export type * from "./schemas/ingest";
