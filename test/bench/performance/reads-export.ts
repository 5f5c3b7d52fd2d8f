import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { perSecond } from "./load";

const MEGABYTE = 1e6;
const NEWLINE = 10;
const SAMPLES = 200;
const STALL_MS = 10_000;

function linesIn(chunk) {
  let lines = 0;
  for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) lines += 1;
  return lines;
}

/** Reads everything, noting the server's memory as it goes. Halfway through it stops reading for a while. */
export async function measureExport({ large, print }) {
  const [{ count }] = await large.query("select (select count(*) from dispatches) + count(*) as count from events");
  const records = Number(count);
  const megabytes = [];
  let [lines, stalled] = [0, null];

  const began = performance.now();
  const [response] = await once(get(`${large.url}/api/v1/export`), "response");
  for await (const chunk of response) {
    lines += linesIn(chunk);
    if (lines / records > megabytes.length / SAMPLES) megabytes.push((await large.memory()).now / MEGABYTE);
    if (lines > records / 2) stalled ??= await large.watchMemory(() => sleep(STALL_MS));
  }
  if (lines !== records) throw new Error(`The export has ${lines} lines for ${records} records.`);

  const [early, late] = [megabytes.slice(0, SAMPLES / 4), megabytes.slice(-SAMPLES / 4)].map((part) =>
    Math.max(...part),
  );
  const [before, peak] = [stalled.before / MEGABYTE, stalled.peak / MEGABYTE];
  print.heading("An export of everything");
  print.figure("Records exported", { value: perSecond(records, began + STALL_MS), unit: "/s" });
  print.compare("Memory in its last quarter, against its first", {
    value: late,
    baseline: early,
    unit: "MB",
    atMost: 1.25,
  });
  print.compare("Memory while the reader stalls, against before", {
    value: peak,
    baseline: before,
    unit: "MB",
    atMost: 1.25,
  });
}
