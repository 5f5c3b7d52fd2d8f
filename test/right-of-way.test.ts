import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { giveWay, goFirst } from "@/lib/right-of-way";

// Vitest's clock does not reach this module by itself.
vi.mock("node:timers/promises", () => ({ setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) }));

beforeEach(() => {
  vi.useFakeTimers();
  // It starts at 0, and nothing has been given for a long while.
  vi.advanceTimersByTime(1000);
});
afterEach(() => vi.useRealTimers());

async function waitedMs() {
  const began = performance.now();
  const waiting = giveWay().then(() => performance.now() - began);
  await vi.advanceTimersByTimeAsync(100);
  return waiting;
}

it("holds long work back until a quick read ends, but not for all of a slow one", async () => {
  expect(await waitedMs()).toBe(0);
  setTimeout(goFirst(), 10);
  expect(await waitedMs()).toBe(10);
  goFirst();
  expect(await waitedMs()).toBe(30);
});

it("leaves long work about half of the time, however many reads there are", async () => {
  const reading = setInterval(goFirst, 5);
  let [workedMs, going] = [0, true];
  const working = (async () => {
    for (; going; workedMs += 1) await giveWay().then(() => new Promise((resolve) => setTimeout(resolve, 1)));
  })();
  await vi.advanceTimersByTimeAsync(5000);
  expect(workedMs / 5000).toBeCloseTo(0.5, 1);

  going = false;
  clearInterval(reading);
  await vi.advanceTimersByTimeAsync(100);
  await working;
});
