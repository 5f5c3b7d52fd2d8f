import { expect, it } from "vitest";
import { onEachDatabase } from "../../support/api";
import { receipt } from "../../support/samples";

const A = { provider: "anthropic", model: "a" };
const B = { provider: "openai", model: "b" };

onEachDatabase((api) => {
  it("does not let a fallback hide the failure", async () => {
    const attempts = [
      { ...A, settlement: "failed", status: 429 },
      { settlement: "ok", reason: "route_fallback" },
    ];
    await api.ingest(receipt("d", { ...B, attempts }));

    expect(await api.summary()).toMatchObject({ dispatches: 1, attempts: 2, rescued: 1, outcomes: { ok: 1 } });
    expect((await api.get("breakdown?by=leg")).rows).toMatchObject([
      { key: A, dispatches: 1, attempts: 1, settlements: { ok: 0, failed: 1 } },
      { key: B, dispatches: 1, attempts: 1, settlements: { ok: 1, failed: 0 } },
    ]);
    expect((await api.dispatches("provider=anthropic")).map(({ id }) => id)).toEqual(["d"]);
  });

  it("blames the leg that a blank attempt really went to", async () => {
    const attempts = [
      { ...A, settlement: "failed" },
      { provider: "", model: "", settlement: "failed" },
      { settlement: "ok" },
    ];
    await api.ingest(receipt("d", { ...B, attempts }));
    expect((await api.get("dispatches/d")).attempts).toMatchObject([
      { leg: A, leg_basis: "reported" },
      { leg: A, leg_basis: "inferred" },
      { leg: B, leg_basis: "reported" },
    ]);
  });

  it("keeps waiting apart from working, and unrecorded waits apart from none", async () => {
    const attempts = (first, second) => [
      { settlement: "failed", latency_ms: 200, delay_ms: first },
      { settlement: "failed", latency_ms: 200, delay_ms: second },
      { settlement: "ok", latency_ms: 800 },
    ];
    await api.ingest([
      receipt("timed", { attempts: attempts(1000, 2000) }),
      receipt("untimed", { session_id: "untimed", attempts: attempts(null, null) }),
    ]);

    const timed = await api.get("dispatches/timed");
    expect(timed).toMatchObject({ working_ms: 1200, waiting_ms: 3000, duration_ms: 4200 });
    expect(timed.attempts.map((attempt) => attempt.started_at.slice(17))).toEqual(["00.000Z", "01.200Z", "03.400Z"]);
    expect(await api.get("dispatches/untimed")).toMatchObject({
      working_ms: 1200,
      waiting_ms: null,
      duration_ms: null,
    });
    expect(await api.summary("session=untimed")).toMatchObject({
      waiting_ms: null,
      latency_ms: { p50: 200, p99: 800 },
    });
    expect(await api.summary()).toMatchObject({ waiting_ms: 3000, unrecorded_waits: 2 });
  });

  it("stores a wait that was shorter than the provider asked for", async () => {
    const attempts = [
      { settlement: "failed", status: 429, retry_after_ms: 30_000, delay_ms: 2000 },
      { settlement: "ok" },
    ];
    await api.ingest(receipt("d", { attempts }));
    expect((await api.get("dispatches/d")).attempts[0]).toMatchObject({ retry_after_ms: 30_000, delay_ms: 2000 });
  });

  it("judges a Retry-After by one rule in Retries, the filter and findings", async () => {
    const at = (seconds) => ({ started_at: Date.UTC(2026, 7, 20, 9, 0, seconds) });
    const waited = (id, first, next) => {
      const refusal = { settlement: "failed", status: 429, retry_after_ms: 10_000, latency_ms: 100, ...first };
      return receipt(id, { attempts: [refusal, { settlement: "ok", ...next }] });
    };
    await api.ingest([
      waited("a little early", { delay_ms: 9600 }),
      waited("longer than planned", { delay_ms: 500, ...at(0) }, at(11)),
      waited("early", { delay_ms: 9400 }),
      waited("early by the clock", at(0), at(2)),
      waited("fell back", { delay_ms: 0 }, { reason: "route_fallback" }),
    ]);
    expect((await api.get("retries")).waits).toMatchObject({ honoured: 2, too_soon: 2, moved_on: 1, unrecorded: 0 });
    const listed = (await api.dispatches("wait=too_soon")).map(({ id }) => id);
    const [{ evidence }] = (await api.get("findings")).rows;
    expect([listed.toSorted(), evidence.dispatch_ids.toSorted()]).toEqual(
      Array(2).fill(["early", "early by the clock"]),
    );
  });

  it("keeps refusals out of the latency of answers", async () => {
    const refusal = { settlement: "failed", status: 429, latency_ms: 50 };
    await api.ingest(
      receipt("d", { attempts: [refusal, refusal, { settlement: "ok", latency_ms: 4000, first_token_ms: 600 }] }),
    );
    expect((await api.get("series?by=leg")).rows).toMatchObject([
      { latency_ms: { p50: 50 }, answer_ms: { p50: 4000 }, first_token_ms: { p50: 600 } },
    ]);
  });

  it("sorts unknown waiting after none", async () => {
    const retried = (delay_ms) => ({ attempts: [{ settlement: "failed", delay_ms }, { settlement: "ok" }] });
    const once = { attempts: [{ settlement: "ok" }] };
    await api.ingest([
      receipt("a-waited", retried(5)),
      receipt("b-none", once),
      receipt("c-hidden", { ...once, retries_hidden: true }),
      receipt("d-unrecorded", retried(null)),
    ]);
    const listed = (await api.get("dispatches?order=most_waiting")).rows;
    expect(listed.map(({ waiting_ms }) => waiting_ms)).toEqual([5, 0, null, null]);
  });

  it("stores more attempts than the declared policy allows, up to a stated limit", async () => {
    const failures = (count) => Array(count).fill({ settlement: "failed", status: 503 });
    const reply = await api.ingest([
      receipt("stacked", { policy: { max_retries: 3 }, attempts: failures(12) }),
      receipt("runaway", { attempts: failures(150_000) }),
    ]);
    expect(reply.errors).toEqual([{ line: 2, path: "attempts", message: "expected at most 1000 entries, got 150000" }]);
    expect(await api.summary()).toMatchObject({ dispatches: 1, attempts: 12, inferred_stops: { max_retries: 1 } });
    expect((await api.get("dispatches/stacked")).policy).toEqual({ max_retries: 3 });
  });
});
