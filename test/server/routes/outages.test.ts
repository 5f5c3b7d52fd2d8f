import { describe, expect, it } from "vitest";
import { ACME, OTHER, ok, receipts, refused, run, START_MS } from "../../analysis/findings/traffic";
import { SCENARIOS, SECONDARY } from "../../analysis/synthetic/scenarios";
import { onPostgres } from "../../support/api";

onPostgres((api) => {
  /** The findings of one rule in these records, in a project of their own. */
  async function found(records, rule = "model_switch") {
    const own = api.inNewProject();
    for (const leg of [ACME, OTHER]) await own.post("prices", { ...leg, input: 3, output: 15, cache_read: 0.3 });
    await own.ingest(records);
    return (await own.get(`findings?rule=${rule}`)).rows;
  }

  describe("an outage", () => {
    it("names its leg, its times, its count and its cost", async () => {
      const attemptsAt = (index) => {
        if (index < 200 || index >= 500) return [ok()];
        const down = refused(503, { provider: "acme", model: "acme-4", delay_ms: 50 });
        return index < 300 ? [down, ok({ ...OTHER, reason: "route_fallback" })] : [refused(503)];
      };
      const records = receipts(1000, (index) => ({ attempts: attemptsAt(index) }));
      expect(await found(records, "outage")).toMatchObject([
        {
          severity: "high",
          sentence:
            "acme/acme-4 had an outage of 4 min 59 s that hit 300 dispatches: 100% of first tries failed, against 0% at other times.",
          dispatches: 300,
          spells: [{ began_at: "2026-06-01T00:03:20.000Z", ended_at: "2026-06-01T00:08:19.100Z", recovered: true }],
          cost: {
            spend: { usd: "0.45", basis: "exact" },
            time: { ms: 35_000, basis: "exact" },
            failed_dispatches: 200,
          },
          evidence: { dispatch_ids: expect.arrayContaining(["d-300", "d-301", "d-302"]) },
        },
      ]);
    });

    it("lasts while its own retries fail, across a quarter hour, and is over once one succeeds", async () => {
      const retried = [refused(503, { delay_ms: 900 }), refused(503, { delay_ms: 60_000 }), ok()];
      const attemptsAt = (index) => (index < 90 ? [ok()] : retried);
      const records = receipts(100, (index) => ({
        started_at: START_MS + (805 + index) * 1000,
        attempts: attemptsAt(index),
      }));
      expect(await found(records, "outage")).toMatchObject([
        {
          dispatches: 10,
          spells: [{ began_at: "2026-06-01T00:14:55.000Z", ended_at: "2026-06-01T00:15:05.100Z", recovered: true }],
        },
      ]);
    });

    it("is not a run of rate limits or bad requests, or of records with no times", async () => {
      const failing = (failure, fields) =>
        receipts(100, (index) => ({ attempts: [index < 50 ? failure : ok()], ...fields }));
      for (const records of [
        failing(refused(429)),
        failing(refused(400)),
        failing(refused(503), { started_at: null }),
      ]) {
        expect(await found(records, "outage")).toEqual([]);
      }
    });
  });

  describe("a model switch in mid-session", () => {
    const warm = { input_tokens: 100, cache_read_input_tokens: 9900, output_tokens: 10 };
    const cold = { input_tokens: 12_000, output_tokens: 10 };
    const session = (...steps) =>
      receipts(steps.length, (index) => ({ session_id: "s", attempts: [ok()], ...steps[index] }));

    it("is counted once for a fallback and the way back, and costs the cold cache", async () => {
      const fallback = [refused(503, ACME), ok({ ...OTHER, reason: "route_fallback", usage: cold })];
      expect(await found(session({ attempts: [ok({ usage: warm })] }, { attempts: fallback }, {}))).toMatchObject([
        {
          rule: "model_switch",
          sentence: "1 session switched midway from acme/acme-4 to acme/acme-5: 1 switch, by a fallback.",
          cost: { spend: { usd: "0.027", basis: "estimate" } },
          evidence: { dispatch_ids: ["d-1"] },
        },
      ]);
    });

    it("is found where a ladder crosses models, and not without one", async () => {
      expect(
        await found(run(SCENARIOS.outages, { max_retries: 1, ladder: [SECONDARY] }, { dispatches: 600 })),
      ).toHaveLength(1);
      expect(await found(run(SCENARIOS.outages, { max_retries: 1 }, { dispatches: 600 }))).toEqual([]);
    });

    it("is not a second model that the program asks for, and is still found beside one", async () => {
      expect(await found(session({}, OTHER, {}, OTHER))).toEqual([]);
      const fallback = { attempts: [refused(503, ACME), ok({ ...OTHER, reason: "route_fallback" })] };
      expect(await found(session({}, { model: "embed-1" }, fallback))).toMatchObject([
        { sentence: "1 session switched midway from acme/acme-4 to acme/acme-5: 1 switch, by a fallback." },
      ]);
    });

    it("is not another purpose's model, another spelling, or the same model at another provider", async () => {
      expect(await found(session({}, { ...OTHER, purpose: "summarize" }, {}))).toEqual([]);
      expect(await found(session({}, { model: "acme-4-20260101" }, { provider: "cloud" }))).toEqual([]);
    });
  });
});
