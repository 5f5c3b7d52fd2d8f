import { setTimeout as sleep } from "node:timers/promises";

/**
 * Takes turn after turn in the background. A turn returns how many milliseconds to rest, and must not throw. Returns a way
 * to stop, which waits for the turn under way.
 */
export function startRepeating(turn: (stopping: AbortSignal) => Promise<number>): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const running = (async () => {
    while (!signal.aborted) await sleep(await turn(signal), null, { signal, ref: false }).catch(() => undefined);
  })();
  return () => {
    stopping.abort();
    return running;
  };
}
