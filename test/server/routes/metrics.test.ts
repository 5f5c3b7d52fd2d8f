import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { applyRetention } from "@/lib/server/jobs/retention";
import { calls, costing, FAILED } from "../../support/alerts";
import { callHandler, onPostgres } from "../../support/api";
import { capture, oneByOne } from "../../support/captures";
import { EXAMPLE_RULES } from "../../support/prometheus";
import { receipt, using } from "../../support/samples";

const LEG = 'provider="acme",model="acme-4"';

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync("promtool", args, { input, encoding: "utf8" });
  return { status, said: status === 0 ? "" : stdout + stderr };
}

it("ships rules that Prometheus takes, and that fire when they should", () => {
  expect(promtool(["check", "rules", EXAMPLE_RULES])).toEqual({ status: 0, said: "" });
  expect(promtool(["test", "rules", "test/fixtures/prometheus-rules.test.yml"])).toEqual({ status: 0, said: "" });
});

onPostgres((api) => {
  const text = () => api.get("/metrics");
  async function scraped() {
    const lines = (await text()).split("\n").filter((line) => line.startsWith("legwork_"));
    return Object.fromEntries(
      lines.map((line) => [line.slice(8, line.lastIndexOf(" ")), Number(line.split(" ").at(-1))]),
    );
  }

  it("counts exactly, and leaves out what is unknown", async () => {
    const now = Date.now();
    await api.ingest([
      ...calls(3, now, costing("0.1")),
      ...calls(2, now, FAILED),
      ...calls(1, now, { model: "other", attempts: [{ settlement: "ok", latency_ms: 1000 }] }),
    ]);
    const metrics = await scraped();
    expect(metrics).toMatchObject({
      'dispatches_total{outcome="ok"}': 4,
      'dispatches_total{outcome="cancelled"}': 0,
      [`attempts_total{${LEG},settlement="failed"}`]: 2,
      [`spend_usd_total{${LEG}}`]: 0.3,
      'uncosted_attempts_total{provider="acme",model="other"}': 1,
      'answer_seconds_bucket{provider="acme",model="other",le="0.5"}': 0,
      'answer_seconds_bucket{provider="acme",model="other",le="1"}': 1,
      'answer_seconds_sum{provider="acme",model="other"}': 1,
      [`answer_seconds_count{${LEG}}`]: 0,
    });
    expect(Object.keys(metrics).filter((name) => /^tokens|^spend.*other/.test(name))).toEqual([]);
  });

  it("passes promtool with any name, and bounds the number of legs", async () => {
    const legs = Array.from({ length: 230 }, (_, index) => receipt(`d-${index}`, { model: `m-${index}` }));
    await api.ingest([receipt("odd", { provider: null, model: 'a"b\\c\nd\té' }), receipt("none", { attempts: [] })]);
    await text();
    await api.ingest(legs);
    expect(promtool(["check", "metrics"], await text())).toEqual({ status: 0, said: "" });
    const answered = Object.entries(await scraped()).filter(([name]) => /^attempts_total.*"ok"/.test(name));
    expect([answered.length, answered.reduce((sum, [, count]) => sum + count, 0)]).toEqual([201, 231]);
  });

  it("is not moved by a deletion, retention, a repricing, a rebuild or a restore, and goes on counting", async () => {
    const usage = { input_tokens: 1_000_000, output_tokens: 0 };
    const price = await api.post("prices", { model: "acme-4", input: 2, output: 2 });
    await api.ingest([
      using("a", usage, { session_id: "s" }),
      using("b", usage),
      using("c", usage, { started_at: Date.now() }),
    ]);
    const counters = async () => {
      const metrics = await scraped();
      return [metrics['dispatches_total{outcome="ok"}'], metrics[`spend_usd_total{${LEG}}`]];
    };

    await api.ok("DELETE", "sessions/s");
    await api.ok("PUT", `prices/${price.id}`, { model: "acme-4", input: 5, output: 5 });
    await api.ok("PATCH", `projects/${api.project}`, { retention_days: 1 });
    await applyRetention(api.db, new AbortController().signal);
    expect([(await api.summary()).dispatches, await counters()]).toEqual([1, [3, 6]]);
    await api.post("rebuild");
    const backup = await callHandler(new Request(`http://127.0.0.1/api/v1/backup?project=${api.project}`));
    await api.post("restore?replace=true", new Uint8Array(await backup.arrayBuffer()));
    expect(await counters()).toEqual([3, 6]);
    await api.ingest(using("d", usage));
    expect(await counters()).toEqual([4, 11]);
  });

  it("waits for live spans to settle, and then equals the summary however often it was scraped between them", async () => {
    const { request } = capture("ai6");
    const firstNs = BigInt(JSON.stringify(request).match(/"startTimeUnixNano":"(\d+)"/)[1]);
    const shiftNs = BigInt(Date.now() - 1_200_000) * 1_000_000n - firstNs;
    const recent = JSON.stringify(request).replace(/(?<=UnixNano":")\d+/g, (ns) => String(BigInt(ns) + shiftNs));
    for (const span of oneByOne(JSON.parse(recent))) {
      await api.post("/v1/traces", span);
      await text();
    }
    await api.sql`update dispatches set received_at = now() - interval '3 minutes'`;
    const { failed, ok } = (await api.summary()).outcomes;
    expect(await scraped()).toMatchObject({
      'dispatches_total{outcome="failed"}': failed,
      'dispatches_total{outcome="ok"}': ok,
    });
    expect(failed).toBe(8);
  });

  it("stands still when a later record corrects an earlier one, until the total has caught up", async () => {
    await api.ingest(receipt("a", { outcome: "open", attempts: [{ settlement: "unknown" }] }));
    const unknown = `attempts_total{${LEG},settlement="unknown"}`;
    expect(await scraped()).toMatchObject({ open_dispatches: 1, [unknown]: 1 });
    await api.ingest(receipt("a"));
    expect(await scraped()).toMatchObject({ open_dispatches: 0, [unknown]: 1, 'dispatches_total{outcome="ok"}': 1 });
    await api.ingest(calls(2, Date.now(), { attempts: [{ settlement: "unknown" }] }));
    expect([(await scraped())[unknown], (await api.summary()).settlements.unknown]).toEqual([2, 2]);
  });
});
