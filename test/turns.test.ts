import { expect, it } from "vitest";
import { mapInTurns } from "@/lib/turns";

it("lets other work run before a long list is done, and keeps its order", async () => {
  const happened = [];
  setImmediate(() => happened.push("other"));
  const doubled = await mapInTurns([1, 2, 3], (item) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    happened.push(item);
    return 2 * item;
  });
  expect(happened).toEqual([1, "other", 2, 3]);
  expect(doubled).toEqual([2, 4, 6]);
});
