import { expect } from "vitest";
import { parseFilter } from "@/lib/server/filter/filter";
import { figuresBy } from "@/lib/server/reads/figures";
import { scopeOf } from "@/lib/server/reads/scope";
import { rolledUp } from "@/lib/server/rollups/read";

const byKey = (a, b) => JSON.stringify([a.start, a.key]).localeCompare(JSON.stringify([b.start, b.key]));

/** Every figure is equal, but for percentiles, which are within 3%, or a microsecond. */
export function expectSameFigures(rolled, fromRows, message) {
  const exactParts = (rows) => rows.toSorted(byKey).map(({ latency_ms, answer_ms, first_token_ms, ...rest }) => rest);
  expect(exactParts(rolled), message).toEqual(exactParts(fromRows));
  const percentiles = (rows) =>
    rows.toSorted(byKey).flatMap((row) => [row.latency_ms, row.answer_ms, row.first_token_ms].flatMap(Object.values));
  const exact = percentiles(fromRows);
  const isNear = (ms, index) =>
    (ms === null) === (exact[index] === null) && Math.abs(ms - exact[index]) <= Math.max(0.03 * exact[index], 0.001);
  expect(
    percentiles(rolled).filter((ms, index) => !isNear(ms, index)),
    message,
  ).toEqual([]);
}

/** Asks the rollups, however few the dispatches. Returns false if they leave the question to the rows. */
export async function expectAgreement(api, filter, by) {
  const scope = await scopeOf(api.db, api.project, parseFilter(filter));
  const flat = (groups) => groups.map(({ key, totals }) => ({ key, ...totals }));
  const rolled = await rolledUp(api.db, scope, { by }, 0);
  if (rolled === null) return false;
  const fromRows = await figuresBy(api.db, { ...scope, fromRows: true }, by);
  expectSameFigures(flat(rolled), flat(fromRows), JSON.stringify({ filter, by }));
  return true;
}

const SUMMARISED = [
  "tags?",
  "domains?",
  "facet?by=tag.env&",
  "facet?by=prefix&",
  "sessions?order=costliest&",
  "spend?",
  "retries?",
  "fallbacks?",
  "spend/change?before_to=2030-01-01T00:00:00Z&",
];

/** Given a number, it asks only one of the questions, which that number picks. */
export async function expectSummariesAgree(api, range, pick) {
  for (const path of pick === undefined ? SUMMARISED : [SUMMARISED[pick % SUMMARISED.length]]) {
    const query = path + new URLSearchParams(range);
    expect(await api.get(query), query).toEqual(await api.get(`${query}&from_rows=true`));
  }
}
