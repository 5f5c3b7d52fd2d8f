export type * from "./schemas/upkeep";
