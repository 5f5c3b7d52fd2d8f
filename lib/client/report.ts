import type { LegworkOptions } from "./types";

export type Report = (message: string, cause?: unknown) => void;

const QUIET_MS = 60_000;

export function reporter(onError: LegworkOptions["onError"] = warnSparingly()): Report {
  return (message, cause) => {
    const error = new Error(message, cause === undefined ? undefined : { cause });
    // A handler that throws or rejects must not reach the call that is being recorded.
    new Promise((resolve) => resolve(onError(error))).catch(() => {});
  };
}

/** A wrong key gets every batch refused, so the same trouble with other counts is printed once a minute. */
function warnSparingly(): (error: Error) => void {
  let last = { trouble: "", atMs: 0 };
  return ({ message }) => {
    const trouble = message.replace(/\d+ records?/, "");
    if (trouble === last.trouble && Date.now() - last.atMs < QUIET_MS) return;
    last = { trouble, atMs: Date.now() };
    console.warn(`legwork: ${message}`);
  };
}

export function records(count: number): string {
  return `${count} ${count === 1 ? "record" : "records"}`;
}
