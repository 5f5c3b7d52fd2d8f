export type * from "./schemas/spend";
