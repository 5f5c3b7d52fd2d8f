import { setTimeout as sleep } from "node:timers/promises";
import { processWide } from "./process-wide";

// Someone is looking at the screen that a read is for, and nobody at a batch, so long work gives way to reads.

/** A read that takes longer is waiting on the database, and gains nothing from an idle server. */
const HEAD_START_MS = 30;
/** Long work gives up this share of its time at most, so no number of reads can starve it. */
const MOST_GIVEN = 0.5;
/** How far back that share is reckoned. */
const MEMORY_MS = 200;

interface Way {
  reads: Set<object>;
  /** The time up to which the share has been given. */
  givenUntil: number;
  pause: Promise<void> | null;
}

const way = processWide<Way>("right of way", () => ({ reads: new Set(), givenUntil: 0, pause: null }));

/** Holds long work back for a read that is beginning. Returns what to call at its end. */
export function goFirst(): () => void {
  const end = () => {
    way.reads.delete(timer);
    clearTimeout(timer);
  };
  const timer = setTimeout(end, HEAD_START_MS).unref();
  way.reads.add(timer);
  return end;
}

export function giveWay(): Promise<void> {
  way.pause ??= pause().finally(() => {
    way.pause = null;
  });
  return way.pause;
}

async function pause(): Promise<void> {
  for (let now = performance.now(); way.reads.size > 0 && way.givenUntil < now; ) {
    const before = now;
    await sleep(1);
    now = performance.now();
    way.givenUntil = Math.max(way.givenUntil, before - MEMORY_MS) + (now - before) / MOST_GIVEN;
  }
}
