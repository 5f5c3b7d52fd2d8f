import Big from "big.js";
import { beforeEach, expect, it } from "vitest";
import { searchParamsOf } from "@/components/shared/api/request";
import { DAY_MS } from "@/lib/base/units";
import { receipts, START_MS } from "../../analysis/findings/traffic";
import { onEachDatabase } from "../../support/api";

const MILLION = 1_000_000;
const answer = (input, more) => ({ settlement: "ok", usage: { input_tokens: input, output_tokens: 100_000, ...more } });
/** It costs $1 for its prompt and $1 for its output. */
const USUAL = { attempts: [answer(MILLION)] };
const NO_PARTS = { volume: "0", tokens: "0", cache: "0", model_mix: "0", other: "0", retries: "0" };

/** `count` receipts, a second apart from the start of a day. */
function on(day, release, count, fields = USUAL) {
  return receipts(count, (index) => ({
    id: `${day}-${release}-${index}`,
    started_at: START_MS + day * DAY_MS + index * 1000,
    tags: release ? { release } : {},
    ...(typeof fields === "function" ? fields(index) : fields),
  }));
}

onEachDatabase((api) => {
  beforeEach(async () => {
    await api.post("prices", { model: "acme-4", input: 1, output: 10, cache_read: 0.1 });
    await api.post("prices", { model: "acme-5", input: 3, output: 30, cache_read: 0.3 });
  });
  const against = (release) => api.get(`spend/change?tag=release&before=old&after=${release}`);
  const jumps = async (query = "") =>
    (await api.get(`findings?${query}`)).rows.filter(({ rule }) => rule === "spend_jump");

  it("puts a change down to the one thing that changed", async () => {
    const broken = { ...answer(MILLION / 2), settlement: "unknown" };
    const cases = {
      volume: [3, USUAL, "2"],
      tokens: [2, { attempts: [answer(3 * MILLION)] }, "4"],
      cache: [2, { attempts: [answer(0, { cache_read_input_tokens: MILLION })] }, "-1.8"],
      model_mix: [2, { ...USUAL, model: "acme-5" }, "8"],
      retries: [2, { attempts: [broken, answer(MILLION)] }, "3"],
    };
    const releases = Object.entries(cases).flatMap(([part, [count, fields]]) => on(1, part, count, fields));
    await api.ingest([...on(0, "old", 2), ...releases]);
    for (const [part, [, , usd]] of Object.entries(cases)) {
      expect(await against(part), part).toMatchObject({ change_usd: usd, parts: { ...NO_PARTS, [part]: usd } });
    }
  });

  it("applies several changes in turn, and its parts add up exactly", async () => {
    const cached = answer(MILLION, { cache_read_input_tokens: MILLION });
    const odd = (index) => ({
      attempts: [index === 0 ? { settlement: "ok", cost_usd: 0.7 } : answer(333_331 * index)],
    });
    await api.ingest([
      ...on(0, "old", 2),
      ...on(1, "new", 4, { model: "acme-5", attempts: [{ settlement: "failed", cost_usd: 0.5 }, cached] }),
      ...on(1, "odd", 7, odd),
    ]);
    // $4 doubles to $8, reaches $12 with longer prompts, falls to $8.40 by the cache, triples, and gains $2 of waste.
    expect(await against("new")).toMatchObject({
      before: { known_usd: "4", tokens_per_answer: 1_100_000, cache_saving: 0 },
      after: { known_usd: "27.2", tokens_per_answer: 2_100_000, cache_saving: 0.45 },
      change_usd: "23.2",
      parts: { volume: "4", tokens: "4", cache: "-3.6", model_mix: "16.8", other: "0", retries: "2" },
    });
    const { change_usd, parts } = await against("odd");
    const sum = Object.values(parts).reduce((total, usd) => total.plus(usd), new Big(0));
    expect([change_usd, sum.toFixed(), parts.other, parts.retries]).toEqual(["9.699951", "9.699951", "0.7", "0"]);
  });

  it("compares a range with the one before it, and does not take unknown spend for none", async () => {
    await api.ingest([...on(0, "old", 2), ...on(1, "new", 1), ...on(1, "dark", 1, { ...USUAL, model: "mystery" })]);
    const day = `from=${START_MS + DAY_MS}&to=${START_MS + 2 * DAY_MS}`;
    const { before, after, change_usd } = await api.get(`spend/change?${day}`);
    expect([change_usd, before.unknown_attempts, after.unknown_attempts]).toEqual(["-2", 0, 1]);
    expect((await api.summary(searchParamsOf(before.filter))).spend.known_usd).toBe("4");
    expect(await against("dark")).toMatchObject({ change_usd: null, parts: null });
    expect(await against("none")).toMatchObject({ change_usd: "-4", parts: { ...NO_PARTS, volume: "-4" } });
    expect((await api.call("GET", "spend/change?tag=release&before=old")).status).toBe(400);
  });

  it("finds a release that tripled spend, though the one before it lies before the range", async () => {
    await api.ingest(on(2, "1.1", 25, { attempts: [answer(5 * MILLION)] }));
    expect(await jumps(`from=${START_MS + DAY_MS}`)).toEqual([]);
    await api.ingest(on(0, "1.0", 30));
    const found = await jumps(`from=${START_MS + DAY_MS}`);
    expect(found).toMatchObject([
      {
        sentence:
          "Known spend for each dispatch rose from $2.00 in release 1.0 to $6.00 in release 1.1, mostly from more tokens for each call.",
        dispatches: 25,
        cost: { spend: { usd: "100", basis: "estimate" } },
      },
    ]);
    expect((await api.summary(searchParamsOf(found[0].evidence.filter))).dispatches).toBe(25);
    expect(await jumps(`from=${START_MS + 3 * DAY_MS}`)).toEqual([]);
  });

  it("finds a day of dearer calls, and a day of far more, each once", async () => {
    const week = [0, 1, 2, 3, 4, 5, 6].flatMap((day) => on(day, null, 20));
    const dear = { ...USUAL, model: "acme-5" };
    await api.ingest([...week, ...on(7, null, 70), ...on(8, null, 20, dear), ...on(9, null, 20, dear)]);
    expect((await jumps()).map(({ sentence }) => sentence)).toEqual([
      "Known spend in a day rose from $40.00 on 2026-06-07 to $140.00 on 2026-06-08 (UTC), mostly from more calls.",
      "Known spend for each dispatch rose from $2.00 on 2026-06-08 to $6.00 on 2026-06-09 (UTC), mostly from dearer models.",
    ]);
  });

  it("finds no jump in a busier release, in other work, in one huge call, or in cost that became known", async () => {
    const sized = (isLarge, purpose) => ({ purpose, attempts: [answer(isLarge ? 99 * MILLION : MILLION)] });
    const releases = {
      busier: () => USUAL,
      "other work": (index) => (index % 2 ? sized(true, "review") : sized(false)),
      "one huge call": (index) => sized(index < 3),
    };
    const records = Object.entries(releases).flatMap(([runtime, fields]) =>
      [...on(0, `${runtime} 1`, 20), ...on(1, `${runtime} 2`, 80, fields)].map((record) => ({ ...record, runtime })),
    );
    const dear = { ...USUAL, model: "acme-5" };
    const mostlyUnknown = (index) => ({ ...USUAL, model: index < 20 ? "acme-4" : "mystery" });
    await api.ingest([...records, ...on(0, "1", 60, mostlyUnknown), ...on(1, "2", 20, dear)]);
    expect(await jumps()).toEqual([]);
  });

  it("totals spend by the weeks and months of a time zone", async () => {
    // June 1 was a Monday, and its first hours in UTC were still May 31 in New York.
    await api.ingest([...on(0, null, 1), ...on(1, null, 2), ...on(8, null, 3)]);
    const series = async (bucket) =>
      (await api.get(`series?bucket=${bucket}&tz=America/New_York`)).rows.map((row) => [
        row.start,
        row.spend.known_usd,
      ]);
    expect(await series("week")).toEqual([
      ["2026-05-25T04:00:00.000Z", "2"],
      ["2026-06-01T04:00:00.000Z", "4"],
      ["2026-06-08T04:00:00.000Z", "6"],
    ]);
    expect(await series("month")).toEqual([
      ["2026-05-01T04:00:00.000Z", "2"],
      ["2026-06-01T04:00:00.000Z", "10"],
    ]);
  });
});
