import { describe, expect, it } from "vitest";
import { onEachDatabase } from "../../support/api";

const A = { provider: "acme", model: "a" };
const B = { provider: "acme", model: "b" };
const at = (second) => new Date(Date.UTC(2026, 7, 20, 10, 0, second)).toISOString();
const answered = (leg, input_tokens) => ({ ...leg, settlement: "ok", usage: { input_tokens, output_tokens: 0 } });
const refused = (leg, more = {}) => ({ ...leg, settlement: "failed", status: 503, ...more });
const receipt = (id, second, attempts = [answered(A, 1)], more = {}) => ({
  id,
  started_at: at(second),
  attempts,
  ...more,
});
const inSession = (session_id, second, n = 0) =>
  receipt(`${session_id}-${second}-${n}`, second, undefined, { session_id });
const limit = (session_id, second) => ({ event: "limit", id: `${session_id}-${second}`, session_id, at: at(second) });

onEachDatabase((api) => {
  async function idsByPage(path, size = 1) {
    const ids = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await api.get(`${path}&limit=${size}&cursor=${cursor}`);
      ids.push(...page.rows.map(({ id }) => id));
      cursor = page.next_cursor;
    }
    return ids;
  }

  describe("the list of dispatches", () => {
    it("pages through a rank that many share, and on into the next", async () => {
      const retried = [refused(A, { delay_ms: 0.5 }), answered(A, 1)];
      await api.ingest([
        receipt("a", 1),
        receipt("b", 1),
        receipt("c", 9),
        receipt("d", 0, retried),
        receipt("e", 0, retried),
        receipt("f", 5, retried),
      ]);
      for (const order of ["most_attempts", "most_waiting"]) {
        expect(await idsByPage(`dispatches?order=${order}`, 2)).toEqual(["f", "e", "d", "c", "b", "a"]);
      }
    });

    it("ranks failures among themselves", async () => {
      const failed = (id, latency_ms) => receipt(id, 0, [refused(A, { latency_ms })]);
      await api.ingest([failed("quick", 1.5), failed("slow", 90), failed("untimed"), receipt("fine", 0)]);
      expect(await idsByPage("dispatches?order=slowest&outcome=failed")).toEqual(["slow", "quick", "untimed"]);
    });

    it("ranks by the new cost when a price is set, and when it is taken back", async () => {
      await api.post("prices", { ...A, input: 1, output: 1 });
      await api.ingest([
        receipt("on-a", 0, [answered(A, 1000)], { session_id: "a" }),
        receipt("on-b", 1, [answered(B, 1000)], { session_id: "b" }),
      ]);
      const { id } = await api.post("prices", { ...B, input: 2, output: 2 });
      expect(await idsByPage("dispatches?order=costliest")).toEqual(["on-b", "on-a"]);
      expect(await idsByPage("sessions?order=costliest")).toEqual(["b", "a"]);
      await api.call("DELETE", `prices/${id}`);
      expect(await idsByPage("dispatches?order=costliest")).toEqual(["on-a", "on-b"]);
    });

    it("ranks a cost of nothing above an unknown one", async () => {
      await api.ingest([
        receipt("free", 0, [refused(A, { status: 429 })], { session_id: "free" }),
        receipt("unknown", 1, [answered(A, 1)], { session_id: "mixed" }),
        receipt("free-too", 2, [refused(A, { status: 429 })], { session_id: "mixed" }),
      ]);
      expect(await idsByPage("dispatches?order=costliest")).toEqual(["free-too", "free", "unknown"]);
      expect(await idsByPage("sessions?order=costliest")).toEqual(["free", "mixed"]);
    });

    it("is exported whole and in its order, when that is asked for", async () => {
      const rescued = (id, second, cost_usd) => receipt(id, second, [refused(A), { ...answered(B, 1), cost_usd }]);
      await api.ingest([rescued("cheap", 0, 1), rescued("dear", 1, 5), receipt("other", 2)]);
      const ids = async (query) =>
        (await api.get(`export?format=csv&status=503${query}`))
          .trim()
          .split("\r\n")
          .slice(1)
          .map((row) => row.split(",")[0]);
      expect(await ids("")).toEqual(["cheap", "dear"]);
      expect(await ids("&order=costliest&all_attempts=true")).toEqual(["dear", "dear", "cheap", "cheap"]);
    });

    it.each([false, true])("totals the waits of hidden retries as unknown (from_rows=%s)", async (fromRows) => {
      await api.ingest(receipt("hidden", 0, undefined, { retries_hidden: true }));
      expect(await api.get(`summary?from_rows=${fromRows}`)).toMatchObject({ waiting_ms: null, retries_hidden: 1 });
    });

    it("searches errors for the text as it is, wildcards included", async () => {
      const errors = {
        percent: "100% USED",
        underscore: "rate_limit",
        slash: "C:\\logs",
        plain: "1000 used, rate-limit",
      };
      await api.ingest(Object.entries(errors).map(([id, error]) => receipt(id, 0, [refused(A, { error })])));
      const found = (text) => idsByPage(`dispatches?q=${encodeURIComponent(text)}`, 10);
      expect([await found("0% used"), await found("e_l"), await found("\\")]).toEqual([
        ["percent"],
        ["underscore"],
        ["slash"],
      ]);
    });
  });

  describe("the list of sessions", () => {
    it("lists each once, by its last activity, however long another goes on", async () => {
      const long = Array.from({ length: 900 }, (_, n) => inSession("long", 10 + (n % 300), n));
      const others = [inSession("tie-b", 200), inSession("tie-a", 200), inSession("old", 2), inSession("woken", 1)];
      await api.ingest([
        ...long,
        ...others,
        limit("woken", 400),
        limit("old", 0),
        limit("silent", 5),
        receipt("none", 500),
      ]);
      expect(await idsByPage("sessions?order=newest")).toEqual(["woken", "long", "tie-a", "tie-b", "silent", "old"]);
      expect(await idsByPage(`sessions?to=${at(201)}`)).toEqual(["long", "tie-a", "tie-b", "silent", "old", "woken"]);
      expect(await idsByPage("sessions?limited=true")).toEqual(["woken", "silent", "old"]);
      expect(await idsByPage("sessions?order=most_dispatches")).toEqual([
        "long",
        "woken",
        "tie-a",
        "tie-b",
        "old",
        "silent",
      ]);
    });

    it("places a session that hit a limit by its last dispatch, though the limit was long before", async () => {
      const between = [1, 2, 3, 4, 5, 6].map((second) => limit("often", second));
      await api.ingest([limit("early", 0), ...between, inSession("early", 50), inSession("free", 60)]);
      expect(await idsByPage("sessions?limited=true")).toEqual(["early", "often"]);
    });

    it("counts a limit that is a dispatch's stop, and once if an event says the same", async () => {
      const stopped = (session_id, second, stop) => receipt(session_id, second, [refused(A)], { session_id, stop });
      await api.ingest([
        stopped("late", 1, "deadline"),
        stopped("spent", 2, "spend_ceiling"),
        { ...limit("spent", 3), event: "spend_ceiling" },
        stopped("tired", 4, "max_retries"),
      ]);
      expect((await api.get("sessions?limited=true")).rows.map(({ id, limits }) => [id, limits])).toEqual([
        ["spent", { spend_ceiling: 1 }],
        ["late", { deadline: 1 }],
      ]);
      expect(await idsByPage("sessions?order=most_limits")).toEqual(["spent", "late", "tired"]);
    });

    it("repeats none when a new one arrives between pages", async () => {
      await api.ingest([inSession("first", 1), inSession("second", 2)]);
      const { next_cursor } = await api.get("sessions?limit=1");
      await api.ingest(inSession("third", 3));
      expect((await api.get(`sessions?cursor=${next_cursor}`)).rows).toMatchObject([{ id: "first" }]);
      expect((await api.call("GET", `sessions?order=costliest&cursor=${next_cursor}`)).status).toBe(400);
    });
  });

  it.each(["session", "tag.user"])(
    "gives the busiest of a breakdown by %s, ties and the null key included",
    async (by) => {
      const of = (name, n, attempts) =>
        receipt(`${name}${n}`, 0, attempts, name && { session_id: name, tags: { user: name } });
      const retried = [refused(A), answered(A, 1)];
      await api.ingest([
        of("", 1),
        of("", 2),
        of("", 3),
        of("a", 1),
        of("a", 2),
        of("b", 1),
        of("b", 2, retried),
        of("c", 1),
      ]);
      expect((await api.get(`breakdown?by=${by}&limit=2`)).rows).toMatchObject([
        { key: { [by]: null }, dispatches: 3 },
        { key: { [by]: "b" }, dispatches: 2, attempts: 3 },
      ]);
    },
  );

  it("gives the costliest of a breakdown, and a facet's counts", async () => {
    const costing = (id, user, cost_usd) =>
      receipt(id, 0, [{ settlement: "ok", cost_usd }], { tags: user ? { user } : {} });
    await api.ingest([
      costing("a", "often", 1),
      costing("b", "often", 1),
      costing("c", "dear", 5),
      costing("d", null, 3),
    ]);
    const { rows } = await api.get("breakdown?by=tag.user&order=costliest&limit=2");
    expect(rows.map(({ key, spend }) => [key["tag.user"], spend.known_usd])).toEqual([
      ["dear", "5"],
      [null, "3"],
    ]);
    expect((await api.get("facet?by=tag.user&limit=2")).rows).toEqual([
      { value: "often", dispatches: 2 },
      { value: "dear", dispatches: 1 },
    ]);
  });

  it("follows several fallbacks in one dispatch, each to the end of its stay", async () => {
    const lost = { ...B, settlement: "unknown" };
    const pass = refused(A, { reason: "endurance_retry" });
    await api.ingest(receipt("d", 0, [refused(A), refused(B), lost, pass, refused(B), answered(B, 1)]));
    expect((await api.get("fallbacks")).rows).toMatchObject([
      { from: A, to: B, fallbacks: 2, ended: { ok: 1, failed: 0, unknown: 1 }, outcomes: { ok: 2 } },
    ]);
  });

  it("prices more fallbacks than are read at once", async () => {
    await api.post("prices", { ...A, input: 1, output: 1 });
    await api.post("prices", { ...B, input: 3, output: 3 });
    await api.ingest(Array.from({ length: 1001 }, (_, n) => receipt(`d${n}`, n, [refused(A), answered(B, 1000)])));
    expect((await api.get("spend")).fallbacks).toMatchObject({
      attempts: 1001,
      known_usd: "3.003",
      extra_usd: "2.002",
      uncompared_attempts: 0,
    });
  });

  it("works findings out afresh when a dispatch arrives or is deleted", async () => {
    const unpriced = async () =>
      (await api.get("findings")).rows.find(({ rule }) => rule === "unpriced_model").dispatches;
    await api.ingest(inSession("kept", 0));
    expect(await unpriced()).toBe(1);
    await api.ingest(inSession("doomed", 1));
    expect(await Promise.all([unpriced(), unpriced()])).toEqual([2, 2]);
    await api.call("DELETE", "sessions/doomed");
    expect(await unpriced()).toBe(1);
  });
});
