import { expect, it } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/base/units";
import { listBudgets } from "@/lib/server/alerts/budgets";
import { checkAlerts } from "@/lib/server/alerts/check";
import { preview } from "@/lib/server/alerts/preview";
import { projectIdOf } from "@/lib/server/db/projects";
import { ANSWERED, calls, costing, FAILED } from "../../support/alerts";
import { context, onPostgres } from "../../support/api";

const FAILING = { metric: "failure_rate", above: 0.2, over: "5m", min_dispatches: 20 };

onPostgres((api) => {
  /** Makes the one rule that is checked. `at` then checks it as of a time, and gives its state. */
  async function watch(when, filter = {}) {
    await api.sql`delete from alerts`;
    await api.post("alerts", { name: "a rule", when, filter });
    return async function at(nowMs) {
      await api.sql`update alerts set checked_at = null`;
      await checkAlerts(context, undefined, () => nowMs);
      return (await api.get("alerts")).rows[0];
    };
  }
  const history = async () => (await api.get("alerts/history")).rows;
  const counted = async (filter) => {
    const pairs = Object.entries(filter).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
    return (await api.summary(new URLSearchParams(pairs))).dispatches;
  };

  it("fires once however many check it, and links to the dispatches that failed", async () => {
    const [at, now] = [await watch(FAILING, { model: "acme-4" }), Date.now()];
    await api.ingest([...calls(19, now, FAILED), ...calls(50, now, { ...FAILED, model: "other" })]);
    await api.ingest(calls(9, now, { attempts: [], outcome: "open" }));
    expect(await at(now)).toMatchObject({ state: "ok", value: 1 });

    await api.ingest(calls(21, now));
    await Promise.all([1, 2, 3].map((ms) => checkAlerts(context, undefined, () => now + ms)));
    const sentence = "Failure rate of dispatches is 47.5% in 40 dispatches. The alert is for above 20% over 5 min.";
    expect(await history()).toMatchObject([{ value: 0.475, sentence, resolved_at: null }]);
    expect(await counted((await history())[0].filter)).toBe(19);
  });

  it("does not flap while the figure hovers at the threshold, and resolves once it is well clear", async () => {
    const [at, now] = [await watch({ ...FAILING, over: "1m" }), Date.now()];
    const states = [];
    for (const [minute, failed] of [21, 19, 21, 19, 19, 21, 2, 2].entries()) {
      const atMs = now + (minute + 1) * MINUTE_MS;
      await api.ingest([...calls(failed, atMs, FAILED), ...calls(100 - failed, atMs)]);
      states.push((await at(atMs)).state);
    }
    expect(states).toEqual([...Array(7).fill("firing"), "ok"]);
    expect(await history()).toHaveLength(1);
  });

  it("goes on firing when traffic thins below min_dispatches, and resolves when there is none", async () => {
    const [at, now] = [await watch(FAILING), Date.now()];
    await api.ingest([...calls(20, now, FAILED), ...calls(3, now + 6 * MINUTE_MS, FAILED)]);
    const states = [];
    for (const minute of [0, 6, 10, 12, 17]) states.push((await at(now + minute * MINUTE_MS)).state);
    expect(states).toEqual(["firing", "firing", "firing", "firing", "ok"]);
  });

  it("does not take quick failures for a high rate while slow answers are still on their way", async () => {
    const [at, now] = [await watch({ ...FAILING, over: "1m", min_dispatches: 10 }), Date.now() + HOUR_MS];
    const slow = { attempts: [{ settlement: "ok", latency_ms: 55_000 }] };
    await api.ingest([...calls(60, now - 70_000, slow), ...calls(9, now - 56_000, slow), ...calls(3, now, FAILED)]);
    expect(await at(now)).toMatchObject({ state: "ok", value: 0.25 });
    await api.ingest(calls(20, now, FAILED));
    expect((await at(now)).state).toBe("firing");
  });

  it("does not call a project silent that has yet to send anything, until it has waited a whole window", async () => {
    const at = await watch({ metric: "dispatches", below: 1, over: "6h" });
    expect([(await at(Date.now())).state, (await at(Date.now() + 7 * HOUR_MS)).state]).toEqual(["ok", "firing"]);
  });

  it("previews a daily budget as firing on each day that passes it", async () => {
    const midnight = Math.floor(Date.now() / DAY_MS) * DAY_MS;
    await api.ingest([3, 2].flatMap((days) => calls(1, midnight - days * DAY_MS + 5.5 * HOUR_MS, costing(9))));
    const { episodes } = await api.post("alerts/preview", { when: { metric: "spend_usd", above: 5, over: "day" } });
    const hours = episodes.flatMap((one) =>
      [one.fired_at, one.resolved_at].map((at) => (Date.parse(at) - midnight) / HOUR_MS),
    );
    expect(hours).toEqual([-43, -24, -67, -48]);
  });

  it("keeps firing through a partial outage, whose answers are no recovery", async () => {
    const now = Date.now();
    await api.ingest(Array.from({ length: 100 }, (_, index) => calls(5, now - (index + 1) * 10 * MINUTE_MS)).flat());
    const at = await watch({ finding: "outage" });
    const states = [];
    for (const minute of [0, 5, 10, 60, 65]) {
      const atMs = now + minute * MINUTE_MS;
      await api.ingest(calls(40, atMs).map((call, index) => (index % 2 === 0 ? { ...call, ...FAILED } : call)));
      states.push((await at(atMs)).state, (await at(atMs + 2 * MINUTE_MS)).state);
      await api.sql`update dispatches set received_at = now() - interval '1 day'`;
    }
    expect([new Set(states), (await history()).length]).toEqual([new Set(["firing"]), 1]);
  });

  it("counts receipts that arrive after their window has passed, once, but not an import of history", async () => {
    const at = await watch(FAILING);
    await api.ingest(calls(30, Date.now() - 2 * HOUR_MS, FAILED));
    expect((await at(Date.now())).state).toBe("ok");

    await api.ingest([...calls(30, Date.now() - 20 * MINUTE_MS, FAILED), ...calls(30, Date.now())]);
    const { firing } = await at(Date.now());
    expect(firing).toMatchObject([{ value: 1, sentence: expect.stringContaining("arrived late") }]);
    expect(await counted(firing[0].filter)).toBe(30);

    await api.sql`update firings set resolved_at = now()`;
    await api.ingest(calls(30, Date.now() - 19 * MINUTE_MS, FAILED));
    expect((await at(Date.now())).state).toBe("ok");
  });

  it("judges each leg apart, by attempts, although fallbacks rescue every dispatch", async () => {
    const [at, now] = [await watch({ ...FAILING, metric: "attempt_failure_rate", per: "leg" }), Date.now()];
    const attempts = [FAILED.attempts[0], { ...ANSWERED.attempts[0], provider: "backup", model: "b-1" }];
    await api.ingest([...calls(25, now, { attempts }), ...calls(5, now)]);
    const { firing } = await at(now);
    expect(firing).toMatchObject([{ subject: { provider: "acme", model: "acme-4" }, value: 25 / 30 }]);
    expect(await counted(firing[0].filter)).toBe(25);
  });

  it("notices the one value of a tag that has gone silent, and that it is back", async () => {
    const [at, now] = [await watch({ metric: "dispatches", below: 1, over: "1h", per: "tag.team" }), Date.now()];
    const team = (name, atMs) => calls(1, atMs, { ...ANSWERED, tags: { team: name } });
    await api.ingest([
      ...team("search", now - 2 * HOUR_MS),
      ...team("support", now),
      ...team("gone", now - 9 * DAY_MS),
    ]);
    expect((await at(now)).firing).toMatchObject([{ subject: { "tag.team": "search" }, value: 0 }]);
    await api.ingest(team("search", now));
    await at(now + 1000);
    expect((await at(now + MINUTE_MS)).state).toBe("ok");
  });

  it("fires on p95 latency", async () => {
    const [at, now] = [await watch({ metric: "p95_ms", above: 5000, over: "5m" }), Date.now()];
    const slow = { attempts: [{ settlement: "ok", latency_ms: 7000 }] };
    await api.ingest([...calls(19, now), ...calls(1, now, slow)]);
    expect(await at(now)).toMatchObject({ state: "ok", value: 900 });
    await api.ingest(calls(1, now, slow));
    expect(await at(now)).toMatchObject({ state: "firing", value: 7000 });
  });

  it("takes a spend jump to be more than last week's peak, so a nightly job is none", async () => {
    const [at, now] = [await watch({ metric: "spend_growth", above: 2, over: "1h" }), Date.now()];
    await api.ingest(calls(5, now, costing(1)));
    expect(await at(now)).toMatchObject({ state: "ok", value: null });
    await api.ingest([2, 3, 4].flatMap((days) => calls(1, now - days * DAY_MS, costing(4))));
    expect(await at(now)).toMatchObject({ state: "ok", value: 1.25 });
    await api.ingest(calls(4, now, costing(1)));
    expect(await at(now)).toMatchObject({ state: "firing", value: 2.25 });
  });

  it("keeps a budget by the zone's own month, and says when spend is only a lower bound", async () => {
    const at = await watch({ metric: "spend_usd", above: 100, over: "month", tz: "America/New_York" });
    const time = (text) => Date.parse(`2041-${text}Z`);
    await api.ingest([
      ...calls(1, time("03-01T04:30"), costing(90)),
      ...calls(1, time("03-01T05:30"), costing("32.1")),
      ...calls(1, time("03-20T12:00"), costing(35)),
    ]);
    const standing = async () => listBudgets(api.db, await projectIdOf(api.db, api.project), time("03-21T04:00"));
    expect(await standing()).toMatchObject([
      {
        // The clocks went forward in between.
        ...{ from: "2041-03-01T05:00:00.000Z", to: "2041-04-01T04:00:00.000Z", spent_usd: "67.1", at_least: false },
        ...{ burn_usd_per_day: expect.closeTo(5), forecast_usd: expect.closeTo(122.1) },
        runs_out_at: expect.stringContaining("2041-03-27T17:55"),
      },
    ]);
    expect((await at(time("03-21T04:00"))).state).toBe("ok");

    const unpriced = { attempts: [{ settlement: "ok", usage: { input_tokens: 5, output_tokens: 5 } }] };
    await api.ingest([...calls(1, time("03-21T03:00"), costing("33.019")), ...calls(1, time("03-21T03:00"), unpriced)]);
    expect((await at(time("03-21T04:00"))).firing[0].sentence).toContain("Spend is at least $100.11 in 4 dispatches");
    expect(await standing()).toMatchObject([{ spent_usd: "100.119", at_least: true, runs_out_at: null }]);
    const rule = { filter: {}, when: { metric: "spend_usd", above: 50, over: "month", tz: "America/New_York" } };
    const { episodes } = await preview(api.db, await projectIdOf(api.db, api.project), rule, time("03-21T04:00"));
    expect(episodes).toMatchObject([{ fired_at: "2041-03-20T11:00:00.000Z", resolved_at: null }]);
    await at(time("04-01T04:01"));
    expect((await at(time("04-01T04:02"))).state).toBe("ok");
  });

  it("does not take a lower bound, or a day that has only begun, for spend below a threshold", async () => {
    const at = await watch({ metric: "spend_usd", below: 5, over: "day" });
    const noon = Date.parse("2041-03-01T12:00Z");
    await api.ingest([
      ...calls(1, noon, costing(9)),
      ...calls(1, noon + DAY_MS, costing(1)),
      ...calls(1, noon + DAY_MS),
    ]);
    await api.sql`delete from firings`;
    expect(await at(noon + DAY_MS)).toMatchObject({ state: "ok", value: 9 });
    expect(await at(noon + 2 * DAY_MS)).toMatchObject({ state: "ok", value: 1, at_least: true });
  });

  it("follows an outage once, though its finding stays, and not one that was over before the rule", async () => {
    const now = Date.now();
    await api.ingest([...calls(300, now - 50 * MINUTE_MS), ...calls(30, now - 45 * MINUTE_MS, FAILED)]);
    await api.ingest(calls(100, now - 44 * MINUTE_MS));
    const at = await watch({ finding: "outage" });
    expect((await at(now)).state).toBe("ok");

    await api.ingest(calls(40, now, FAILED));
    const { firing } = await at(now);
    expect(firing).toMatchObject([{ subject: { provider: "acme", model: "acme-4" } }]);
    expect([firing[0].value, await counted(firing[0].filter)]).toEqual([40, 40]);

    await api.ingest(calls(50, now + 2000));
    await api.sql`update alerts set saved_at = now()::timestamptz(3)`;
    const states = [];
    for (const minute of [1, 3, 5]) states.push((await at(now + minute * MINUTE_MS)).state);
    expect([states, (await history()).length]).toEqual([["firing", "ok", "ok"], 1]);
  });

  it("previews each time that a rule would have fired last week, from the rollups as from the rows", async () => {
    const now = Date.now();
    const outages = [5 * DAY_MS, 2 * DAY_MS, 8 * DAY_MS].flatMap((agoMs) => calls(30, now - agoMs, FAILED));
    await api.ingest([...outages, ...calls(10, now - DAY_MS, FAILED)]);
    const previewOver = (over) => api.post("alerts/preview", { when: { ...FAILING, over } });
    for (const healthy of [0, 2100]) {
      await api.ingest(calls(healthy + 1, now - 3 * DAY_MS));
      await api.call("GET", "/metrics");
      for (const [over, lengthMs] of Object.entries({ "5m": 5 * MINUTE_MS, "6h": 6 * HOUR_MS })) {
        const { count, nearest, episodes } = await previewOver(over);
        expect([count, nearest]).toEqual([2, 1]);
        for (const [index, { fired_at, resolved_at, filter }] of episodes.entries()) {
          const beganMs = now - [2, 5][index] * DAY_MS;
          expect(Date.parse(fired_at) - beganMs).toBeLessThan(lengthMs / 3);
          expect(Date.parse(resolved_at) - beganMs).toBeLessThan(3 * lengthMs);
          expect(await counted(filter)).toBe(30);
        }
      }
    }
  });

  it("fires for at most 20 values at once, the worst", async () => {
    const [at, now] = [await watch({ metric: "spend_usd", above: 0, over: "1h", per: "tag.user" }), Date.now()];
    const users = Array.from({ length: 25 }, (_, user) => calls(1, now, { ...costing(user + 1), tags: { user } }));
    await api.ingest(users.flat());
    const values = (await at(now)).firing.map(({ value }) => value);
    expect([values.length, Math.min(...values)]).toEqual([20, 6]);
  });
});
