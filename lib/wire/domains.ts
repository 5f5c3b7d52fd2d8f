export type * from "./schemas/domains";
