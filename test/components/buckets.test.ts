import { expect, it } from "vitest";
import { bucketLabel, timeTicks } from "@/components/shared/charts/buckets";

const year = new Date().getFullYear();
const local = (month, day, hour = 0) => new Date(year, month, day, hour);

it("labels every day of a week, on a phone too", () => {
  const hours = Array.from({ length: 168 }, (_, hour) => local(5, 3, 10 + hour).toISOString());
  const labels = (widthPx) => [...timeTicks(hours, widthPx).values()].join();
  expect(labels(900)).toBe("Jun 4,Jun 5,Jun 6,Jun 7,Jun 8,Jun 9,Jun 10");
  expect(labels(270)).toBe("Jun 4,5,6,7,8,9,10");
});

it("says when the range cuts a month short", () => {
  const range = { fromMs: local(1, 1).getTime(), toMs: local(2, 31).getTime() };
  const labels = [1, 2].map((month) => bucketLabel(local(month, 1).toISOString(), "month", range));
  expect(labels).toEqual([`February ${year}`, `March ${year}, in part`]);
});
