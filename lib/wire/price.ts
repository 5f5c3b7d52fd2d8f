export type * from "./schemas/price";
