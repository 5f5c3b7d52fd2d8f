import { beforeEach, expect, it } from "vitest";
import { searchParamsOf } from "@/components/shared/api/request";
import { onEachDatabase } from "../../support/api";
import { routedReceipts } from "../../support/routes";

const [A, B, C] = ["openai/gpt-5", "anthropic/claude-haiku-4-5", "open%2frouter/acme/unpriced"];

onEachDatabase((api) => {
  beforeEach(() => api.ingest(routedReceipts(Date.UTC(2026, 7, 20))));
  const totals = (filter) => api.summary(searchParamsOf(filter));

  it("the filter says what figures count", async () => {
    const cases = [
      [{ rescued: "true" }, 21, 58],
      [{ rescued: "true", status: "429" }, 18, 18],
      [{ rescued: "true", outcome: "failed" }, 0, 0],
      [{ first_leg: C }, 5, 10],
      [{ last_leg: "OpenAI/GPT-5" }, 20, 31],
      [{ last_leg: "" }, 13, 0],
      [{ last_leg: "/" }, 8, 8],
      [{ move: `${A} > ${B}` }, 9, 30],
      [{ move: `${A}>${B}>failed` }, 0, 0],
      [{ move: `${B} > ${A}` }, 2, 6],
      [{ move: [`${C} > ${B} > failed`, `${A} > ${C} > ok`] }, 6, 12],
      [{ retried: "true" }, 37, 55],
      [{ on_fallback: "true", settlement: "ok" }, 14, 14],
    ];
    const got = await Promise.all(cases.map(([filter]) => totals(filter)));
    expect(got.map(({ dispatches, attempts }, index) => [cases[index][0], dispatches, attempts])).toEqual(cases);

    const { rows } = await api.get("breakdown?by=last_leg&rescued=true");
    expect(rows.map(({ key, dispatches }) => [key.last_leg, dispatches])).toEqual([
      [B, 13],
      [A, 7],
      [C, 1],
    ]);
  });

  it("each row of spend, stops and domains has a filter that selects exactly its attempts or dispatches", async () => {
    for (const query of ["", "outcome=failed", "settlement=unknown"]) {
      const [spend, retries, domains, legs] = await Promise.all(
        ["spend?", "retries?", "domains?", "breakdown?by=leg&"].map((path) => api.get(path + query)),
      );
      const ofAttempts = [spend.retries, ...spend.unknown, ...spend.cache.prefixes, ...domains.rows, ...legs.rows];
      for (const row of ofAttempts) expect((await totals(row.filter)).attempts).toBe(row.attempts);
      for (const row of retries.stops_by_leg) expect((await totals(row.filter)).dispatches).toBe(row.dispatches);
      expect(spend.fallbacks.filter === null).toBe(query === "settlement=unknown");
    }
  });

  it("each fallback route has a filter that lists exactly its dispatches", async () => {
    for (const filter of [{}, { purpose: "plan" }, { status: "429" }, { move: `${C} > ${B} > ok` }]) {
      const { rows } = await api.get(`fallbacks?${searchParamsOf(filter)}`);
      const listed = await Promise.all(rows.map((row) => api.dispatches(searchParamsOf(row.filter))));
      expect(listed.map(({ length }) => length)).toEqual(rows.map(({ dispatches }) => dispatches));
      expect(rows).toHaveLength(filter.move ? 1 : 4);
    }
    const [twice] = (await api.get("fallbacks")).rows;
    expect(twice).toMatchObject({ fallbacks: 15, dispatches: 9, dispatches_ended: { ok: 9, failed: 0 } });
  });
});
