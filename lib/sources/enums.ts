import type { BodyContext } from "./source";
import { shown } from "./validate";

/** Reads a word from a list that has `unknown` in it. Any other word is read as that, with a warning. */
export function readWord<Word extends string>(
  words: readonly (Word | "unknown")[],
  given: string,
  path: string,
  warn: BodyContext["warn"],
): Word | "unknown" {
  const known = words.find((word) => word === given);
  if (!known) warn(path, `${shown(given)} is not one of ${words.join(", ")}, and was read as unknown`);
  return known ?? "unknown";
}
