export type * from "./schemas/problem";
