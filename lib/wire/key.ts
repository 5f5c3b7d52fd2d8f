export type * from "./schemas/key";
