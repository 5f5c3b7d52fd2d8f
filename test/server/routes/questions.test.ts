import { beforeEach, describe, expect, it } from "vitest";
import { onEachDatabase } from "../../support/api";
import { MURMUR_TRACE, receipt, using } from "../../support/samples";

const [A, B] = [
  { provider: "acme", model: "a" },
  { provider: "acme", model: "b" },
];
const at = (minute) => `2026-08-20T09:0${minute}:00.000Z`;
const usage = { input_tokens: 1_000_000, output_tokens: 0 };
const limited = (fields) => ({
  ...A,
  settlement: "failed",
  status: 429,
  latency_ms: 100,
  retry_after_ms: 2000,
  ...fields,
});

const TRAFFIC = [
  receipt("fell-back", {
    session_id: "s1",
    started_at: at(0),
    tags: { env: "prod" },
    attempts: [
      limited({ delay_ms: 1234 }),
      limited({ delay_ms: 0 }),
      { ...B, reason: "route_fallback", settlement: "unknown", latency_ms: 100, delay_ms: 500 },
      { ...B, settlement: "ok", latency_ms: 100, usage },
    ],
  }),
  receipt("rescued", {
    session_id: "s1",
    started_at: at(1),
    attempts: [limited({ delay_ms: 2000, cost_usd: 0.5 }), { ...A, settlement: "ok", latency_ms: 9000, usage }],
  }),
  receipt("gave-up", { session_id: "s2", started_at: at(2), stop: "retry_after", attempts: [limited()] }),
  using("unpriced", usage, { session_id: "s2", started_at: at(3), model: "mystery" }),
  { event: "spend_ceiling", id: "e1", session_id: "s1", at: at(4), ceiling: 5, used: 4.5, requested: 1, unit: "usd" },
  { event: "limit", id: "e2", session_id: "s3", at: at(5), kind: "model_calls_per_turn" },
  { event: "channel_ended", id: "e3", session_id: "s2", at: at(6) },
];

onEachDatabase((api) => {
  const idsIn = async (path) => (await api.get(path)).rows.map(({ id }) => id);
  async function idsByPage(path) {
    const ids = [];
    let cursor = "";
    do {
      const page = await api.get(`${path}&limit=1&cursor=${cursor}`);
      ids.push(...page.rows.map(({ id }) => id));
      cursor = page.next_cursor;
    } while (cursor);
    return ids;
  }

  describe("with retries, a fallback and limits", () => {
    beforeEach(async () => {
      await api.post("prices", { ...A, input: 1, output: 1 });
      await api.post("prices", { ...B, input: 3, output: 3 });
      await api.ingest(TRAFFIC);
    });

    it.each([
      ["slowest", ["rescued", "fell-back", "gave-up", "unpriced"]],
      ["costliest", ["fell-back", "rescued", "gave-up", "unpriced"]],
      ["most_attempts", ["fell-back", "rescued", "unpriced", "gave-up"]],
      ["most_waiting", ["rescued", "fell-back", "unpriced", "gave-up"]],
    ])("pages through dispatches by %s", async (order, ids) => {
      expect(await idsByPage(`dispatches?order=${order}`)).toEqual(ids);
    });

    it("lists sessions, and finds those that hit a limit", async () => {
      expect((await api.get("sessions")).rows).toMatchObject([
        { id: "s3", dispatches: 0, limits: { limit: 1 } },
        {
          id: "s1",
          dispatches: 2,
          first_at: at(0),
          last_at: at(4),
          limits: { spend_ceiling: 1 },
          spend: { known_usd: "4.5" },
        },
        { id: "s2", outcomes: { failed: 1 }, spend: { known_usd: null } },
      ]);
      expect(await idsIn("sessions?limited=true")).toEqual(["s3", "s1"]);
      expect(await idsIn("sessions?model=b")).toEqual(["s1"]);
      expect(await idsIn("sessions?session=nobody")).toEqual([]);
      expect(await idsByPage("sessions?order=costliest")).toEqual(["s1", "s3", "s2"]);
      expect(await idsByPage("sessions?order=most_failed")).toEqual(["s2", "s3", "s1"]);
    });

    it("runs a session's spend up against its ceiling", async () => {
      expect(await api.get("sessions/s1")).toMatchObject({
        ceiling: { amount: 5, unit: "usd" },
        truncated: false,
        dispatches: [
          {
            id: "fell-back",
            leg: B,
            duration_ms: 2134,
            cumulative_usd: "3",
            cumulative_tokens: 1e6,
            unknown_so_far: 1,
          },
          { id: "rescued", known_usd: "1.5", cumulative_usd: "4.5", cumulative_tokens: 2e6 },
        ],
        events: [{ id: "e1", fields: { used: 4.5 } }],
      });
      expect((await api.get("sessions/s2")).dispatches.map((row) => row.cumulative_usd)).toEqual(["0", null]);
      expect((await api.inNewProject().call("GET", "sessions/s1")).status).toBe(404);
    });

    it("lists events by kind", async () => {
      expect(await idsByPage("events?event=limit&event=spend_ceiling")).toEqual(["e2", "e1"]);
      expect(await idsIn("events?outcome=failed")).toEqual(["e3"]);
    });

    it("follows each fallback to its end", async () => {
      expect((await api.get("fallbacks?model=a")).rows).toEqual([
        {
          from: A,
          to: B,
          fallbacks: 1,
          ended: { ok: 1, failed: 0, cancelled: 0, unknown: 0 },
          outcomes: { ok: 1, failed: 0, cancelled: 0, open: 0 },
          dispatches: 1,
          dispatches_ended: { ok: 1, failed: 0, cancelled: 0, unknown: 0 },
          dispatches_failed: 0,
          filter: { model: ["a"], move: ["acme/a > acme/b"] },
        },
      ]);
    });

    it("says what retries and fallbacks cost, and why some spend is unknown", async () => {
      expect(await api.get("spend")).toMatchObject({
        retries: { attempts: 4, known_usd: "0.5", estimated_usd: "3", unknown_attempts: 1, waiting_ms: 3734 },
        fallbacks: { attempts: 1, known_usd: "3", extra_usd: "2", uncompared_attempts: 0 },
        unknown: [
          { leg: B, cause: "unsettled", attempts: 1, tokens: null, estimated_usd: "3" },
          { leg: { model: "mystery" }, cause: "no_price", attempts: 1, tokens: 1e6, estimated_usd: null },
        ],
        cache: { total: { attempts: 0, saved_usd: "0" }, prefixes: [] },
      });
      expect((await api.get("spend?billing=priced")).unknown).toEqual([]);
    });

    it("counts how far dispatches got, and what followed each Retry-After", async () => {
      expect(await api.get("retries?provider=acme")).toEqual({
        reach: [
          { attempt: 1, reached: 4, answered: 1, stopped: 1 },
          { attempt: 2, reached: 2, answered: 1, stopped: 0 },
          { attempt: 3, reached: 1, answered: 0, stopped: 0 },
          { attempt: 4, reached: 1, answered: 1, stopped: 0 },
        ],
        stops_by_leg: [
          {
            leg: A,
            stop: "retry_after",
            basis: "reported",
            dispatches: 1,
            filter: { provider: ["acme"], stop: ["retry_after"], last_leg: ["acme/a"] },
          },
        ],
        waits: {
          rows: [
            { requested_ms: 2000, actual_ms: 1200, too_soon: true, count: 1 },
            { requested_ms: 2000, actual_ms: 2000, too_soon: false, count: 1 },
          ],
          ...{ honoured: 1, too_soon: 1, unrecorded: 0, moved_on: 1, gave_up: 1 },
        },
      });
    });

    it("splits a series by leg, and lists tag keys", async () => {
      const { rows } = await api.get("series?bucket=minute&by=leg&session=s1");
      expect(rows.map(({ start, key, attempts }) => [start, key, attempts])).toEqual([
        [at(0), A, 2],
        [at(0), B, 2],
        [at(1), A, 2],
      ]);
      expect(await api.get("tags")).toEqual({ rows: [{ key: "env", dispatches: 1 }] });
    });
  });

  it("works out what the cache saved, and what unread writes lost", async () => {
    await api.post("prices", { model: "acme-4", input: 4, output: 1, cache_read: 1, cache_write: 5 });
    const counts = { input_tokens: 0, output_tokens: 0 };
    await api.ingest([
      using("read", { ...counts, cache_read_input_tokens: 1e6 }, { prefix_digest: "warm" }),
      using("written", { ...counts, cache_creation_input_tokens: 1e6 }, { prefix_digest: "cold" }),
      using("unrated", { ...counts, cache_creation_1h_input_tokens: 10 }),
    ]);
    const { cache, unknown } = await api.get("spend");
    expect(cache.total).toEqual({
      attempts: 3,
      cache_read_tokens: 1e6,
      cache_write_tokens: 1_000_010,
      saved_usd: "2",
      unrated_attempts: 1,
    });
    expect(cache.prefixes.map((row) => [row.prefix_digest, row.saved_usd])).toEqual([
      ["warm", "3"],
      ["cold", "-1"],
      [null, null],
    ]);
    expect(unknown).toMatchObject([{ cause: "no_rate" }]);
  });

  it("shows a Murmur session's limits, without drawing it against the whole machine's ceiling", async () => {
    await api.ingest(MURMUR_TRACE);
    const [session] = (await api.get("sessions")).rows;
    expect(session).toMatchObject({ runtime: "murmur", dispatches: 8, limits: { spend_ceiling: 1, deadline: 1 } });
    expect((await api.get(`sessions/${session.id}`)).ceiling).toBeNull();
  });

  it("keeps the latest ingest errors, one row for each fault in a request", async () => {
    const slow = (id, latency_ms) => receipt(id, { attempts: [{ settlement: "ok", latency_ms }] });
    await api.ingest(
      [slow("a", "fast"), slow("b", "fast"), "the secret plan", receipt("c", { stop: "bored" })],
      "session=s",
    );
    expect((await api.get("ingest-errors")).rows).toMatchObject([
      { level: "error", line: 1, lines: 2, path: "attempts.0.latency_ms", session_id: "s" },
      { level: "error", line: 3, lines: 1, message: "expected an object, got text" },
      { level: "warning", line: 4, path: "stop" },
    ]);

    for (let request = 0; request < 6; request += 1) {
      await api.call(
        "POST",
        "ingest",
        Array.from({ length: 30 }, (_, n) => slow("d", `r${request}n${n}`)),
      );
    }
    const { rows } = await api.get("ingest-errors");
    expect(rows).toHaveLength(101);
    expect(rows[0].message).toContain("r5n0");
    expect(await api.inNewProject().get("ingest-errors")).toEqual({ rows: [] });
  });
});
