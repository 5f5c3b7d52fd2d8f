import { median } from "./printer";

const MINUTE_MS = 60_000;
const QUARTER_MS = 15 * MINUTE_MS;
const REPEATS = { least: 3, most: 31, withinMs: 700 };
/** A request this slow is repeated only once after its warm-up. */
const SLOW_MS = 1000;

/**
 * Thirty days as a screen asks for them, ending on a whole minute. It is the middle of a quarter hour, so that every run
 * has the usual number of rows that no rollup covers.
 */
export function screenRange({ fromMs, toMs }, periodsBack = 0) {
  const lengthMs = toMs - fromMs;
  const endMs = Math.ceil(toMs / QUARTER_MS) * QUARTER_MS + 7 * MINUTE_MS - periodsBack * lengthMs;
  return { from: new Date(endMs - lengthMs).toISOString(), to: new Date(endMs).toISOString() };
}

export const pathOf = (route, query) => `${route}?${new URLSearchParams(query)}`;

/** One request, until its last byte. Throws unless it is answered, so that no figure can come from a refusal. */
export async function timed(site, path) {
  const began = performance.now();
  const response = await fetch(`${site.url}/api/v1/${path}`);
  const text = await response.text();
  const ms = performance.now() - began;
  if (!response.ok) throw new Error(`${path}: ${response.status} ${text.slice(0, 500)}`);
  return { ms, body: JSON.parse(text) };
}

/** The time that these requests take, one after another. */
export async function totalMs(site, paths) {
  let ms = 0;
  for (const path of paths) ms += (await timed(site, path)).ms;
  return ms;
}

/** The median of each measurement, after a warm-up. They take turns, so that a slow spell falls on all alike. */
export async function mediansMs(...measurements) {
  async function round() {
    const times = [];
    for (const measure of measurements) times.push(await measure());
    return times;
  }
  const slowestMs = Math.max(...(await round()));
  const affordable = Math.max(REPEATS.least, Math.min(REPEATS.most, Math.floor(REPEATS.withinMs / slowestMs)));
  const rounds = [];
  while (rounds.length < (slowestMs > SLOW_MS ? 1 : affordable)) rounds.push(await round());
  return measurements.map((_, index) => median(rounds.map((times) => times[index])));
}
