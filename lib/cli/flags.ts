import { InvalidArgumentError } from "commander";

/** Makes a flag repeatable. */
export function appending<Value>(parse: (text: string) => Value) {
  return (text: string, earlier: Value[] | undefined): Value[] => [...(earlier || []), parse(text)];
}

export function pair(text: string): [string, string] {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Expected KEY=VALUE.");
  return [text.slice(0, at), text.slice(at + 1)];
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}
