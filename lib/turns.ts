import { setImmediate as nextTurn } from "node:timers/promises";

/** A read goes to the database and back a dozen times, and may wait this long for each reply to be noticed. */
const TURN_MS = 1;

/** Works through a long list, and lets the server answer other requests on the way. */
export async function eachInTurns<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let turnEndsAt = performance.now() + TURN_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < turnEndsAt) continue;
    await nextTurn();
    turnEndsAt = performance.now() + TURN_MS;
  }
}

export async function mapInTurns<Item, Result>(items: Iterable<Item>, work: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  await eachInTurns(items, (item) => results.push(work(item)));
  return results;
}
