import { expect, it } from "vitest";
import { searchParamsOf } from "@/components/shared/api/request";
import { demoRecords } from "@/lib/analysis/synthetic/demo";
import { FINDING_RULES } from "@/lib/contract/names";
import { projectIdOf } from "@/lib/server/db/projects";
import { parseFilter } from "@/lib/server/filter/filter";
import { findings } from "@/lib/server/reads/findings";
import { fold } from "@/lib/server/rollups/fold";
import { summarise } from "@/lib/server/summaries/refresh";
import { ok, receipts, refused, START_MS, times } from "../../analysis/findings/traffic";
import { onEachDatabase, onPostgres } from "../../support/api";

const PRICE = { model: "acme-4", input: 3, output: 15 };

onEachDatabase((api) => {
  const rulesIn = async (query = "") => (await api.get(`findings?${query}`)).rows.map(({ rule }) => rule);

  it("finds an ignored Retry-After in one receipt", async () => {
    const early = { settlement: "failed", status: 429, retry_after_ms: 30_000, delay_ms: 2000 };
    await api.ingest({ attempts: [early, { settlement: "ok" }] });
    const { rows } = await api.get("findings");
    expect(rows).toMatchObject([{ rule: "retry_after_ignored" }]);
    expect(await api.dispatches(searchParamsOf(rows[0].evidence.filter))).toHaveLength(1);
  });

  it("finds stacked retries in one receipt", async () => {
    await api.ingest({ policy: { max_retries: 3 }, attempts: times(12, { settlement: "failed" }) });
    const { rows } = await api.get("findings");
    expect(rows).toMatchObject([{ rule: "stacked_retries" }]);
    expect(await api.dispatches(searchParamsOf(rows[0].evidence.filter))).toHaveLength(1);
  });

  it("puts an outage first, with evidence that lists its dispatches and keeps the filter", async () => {
    const attemptsAt = (index) => [index >= 400 && index < 600 ? refused(503) : ok()];
    await api.ingest(receipts(700, (index) => ({ tags: { half: String(index % 2) }, attempts: attemptsAt(index) })));
    expect(await rulesIn()).toEqual(["outage", "unpriced_model"]);

    const [{ dispatches, evidence }] = (await api.get("findings?tag.half=1")).rows;
    const listed = (await api.dispatches(searchParamsOf(evidence.filter))).map(({ id }) => id);
    expect([dispatches, listed.length]).toEqual([100, 100]);
    expect(listed).toEqual(expect.arrayContaining(evidence.dispatch_ids));
    expect(await rulesIn("status=503")).toEqual(["outage"]);
  });

  it("does not take the failures that a filter picks out for an outage", async () => {
    await api.ingest(receipts(300, (index) => ({ attempts: [index % 5 === 0 ? refused(503) : ok()] })));
    expect(await api.get("findings?outcome=failed")).toMatchObject({ rows: [], dispatches_read: 60 });
    expect(await rulesIn("status=503")).toEqual([]);
  });

  it("does not take the dispatches that retried for an outage either", async () => {
    await api.post("prices", PRICE);
    await api.ingest(receipts(300, (index) => ({ attempts: index % 5 === 0 ? [refused(503), ok()] : [ok()] })));
    expect(await api.get("findings?attempts=2")).toMatchObject({ rows: [], dispatches_read: 60 });
  });

  it("reports its progress, and stops at the next rule once it is given up", async () => {
    await api.ingest(receipts(2, { attempts: [ok()] }));
    const lines = (await api.get("findings?progress=true&rule=outage&rule=unpriced_model")).trim().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { progress: { rule: "outage", done: 0, total: 2 } },
      { progress: { rule: "unpriced_model", done: 1, total: 2 } },
      { rows: [{ rule: "unpriced_model" }] },
    ]);

    const [leaving, begun] = [new AbortController(), []];
    const scope = { projectId: await projectIdOf(api.db, api.project), filter: parseFilter({}) };
    const onProgress = ({ rule }) => begun.push(rule) && leaving.abort();
    await expect(findings(api.db, scope, { signal: leaving.signal, onProgress })).rejects.toThrow("cancelled");
    expect(begun).toEqual(["outage"]);
  });

  it("narrows a finding's list without judging again, and says when the finding is gone", async () => {
    const attemptsAt = (index) => [index >= 100 && index < 300 ? refused(503) : ok()];
    await api.ingest(receipts(400, (index) => ({ session_id: `s-${index % 4}`, attempts: attemptsAt(index) })));
    const [outage, unpriced] = (await api.get("findings")).rows.map(({ evidence }) => searchParamsOf(evidence.filter));
    expect([(await api.summary(outage)).dispatches, (await api.summary(`${outage}&session=s-1`)).dispatches]).toEqual([
      200, 50,
    ]);

    await api.post("prices", PRICE);
    expect(await api.call("GET", `summary?${unpriced}`)).toMatchObject({ status: 400, body: { detail: /no longer/ } });
  });

  it("drops an unpriced model once it has a price, and sees no other project", async () => {
    await api.ingest(receipts(2, { attempts: [ok()] }));
    const empty = { rows: [], omitted: [], dispatches_read: 0, truncated: false, read_from: null };
    expect(await api.inNewProject().get("findings")).toEqual(empty);
    expect(await rulesIn()).toEqual(["unpriced_model"]);
    await api.post("prices", PRICE);
    expect(await rulesIn()).toEqual([]);
  });

  it("lists a rule's 20 most important findings beside the other rules', and counts the rest", async () => {
    const early = refused(429, { retry_after_ms: 30_000, delay_ms: 2000 });
    const fields = (index) => ({ model: `m${Math.min(index, 49)}`, attempts: index === 48 ? [early, ok()] : [ok()] });
    await api.ingest(receipts(52, fields));
    const { rows, omitted } = await api.get("findings");
    const unpriced = rows.filter(({ rule }) => rule === "unpriced_model");
    expect([rows.length, unpriced.length, unpriced[0].leg.model]).toEqual([21, 20, "m49"]);
    expect(omitted).toEqual([{ rule: "unpriced_model", count: 30 }]);
    expect(await api.get("findings?model=m47")).toMatchObject({ rows: [{ leg: { model: "m47" } }], omitted: [] });
  });

  it("reads only the newest past its limit, and says so", async () => {
    await api.ingest(receipts(10, { attempts: [ok()] }));
    expect(await api.get("findings?newest=4")).toMatchObject({
      rows: [{ dispatches: 4, sentence: expect.stringContaining("Older dispatches were not counted.") }],
      dispatches_read: 4,
      truncated: true,
      read_from: "2026-06-01T00:00:06.000Z",
    });
    expect(await api.get("findings?newest=10")).toMatchObject({ dispatches_read: 10, truncated: false });
    expect((await api.call("GET", "findings?newest=0")).status).toBe(400);
  });
});

onPostgres((api) => {
  it("finds from summaries and suspects what it finds by reading every dispatch, and lists exactly those", async () => {
    const faulty = (name, count, fields) =>
      receipts(count, (index) => ({ id: `${name}-${index}`, runtime: name, provider: name, ...fields(index) }));
    await api.ingest([
      ...demoRecords(START_MS).filter((record) => Date.parse(record.started_at) > START_MS - 2 * 86_400_000),
      ...faulty("hasty", 2, () => ({ attempts: [refused(429, { retry_after_ms: 9000, delay_ms: 10 }), ok()] })),
      ...faulty("stubborn", 3, () => ({ attempts: times(2, refused(401)) })),
      ...faulty("stacked", 1, () => ({ policy: { preset: "openai-6" }, attempts: times(4, refused(500)) })),
      ...faulty("even", 12, () => ({ attempts: [refused(409, { delay_ms: 500 }), ok()] })),
      ...faulty("churning", 6, (index) => ({ session_id: "c", prefix_digest: `p${index}`, attempts: [ok()] })),
      ...faulty("hiding", 1, () => ({ attempts: [refused(500, { error: "Failed after 3 attempts" })] })),
    ]);
    const projectId = await projectIdOf(api.db, api.project);
    await fold(api.db, projectId);
    while ((await summarise(api.db, projectId, 0)) > 0);

    const { rows, dispatches_read } = await api.get("findings");
    expect(dispatches_read).toBeGreaterThan(2000);
    expect(FINDING_RULES.filter((rule) => !rows.some((row) => row.rule === rule))).toEqual(["spend_jump"]);
    const told = (reply) => reply.rows.map(({ id, dispatches, cost, spells }) => ({ id, dispatches, cost, spells }));
    for (const query of ["", "outcome=failed"]) {
      expect(told(await api.get(`findings?${query}`))).toEqual(told(await api.get(`findings?${query}&newest=20000`)));
    }
    for (const { dispatches, evidence } of rows) {
      const listed = (await api.dispatches(searchParamsOf(evidence.filter))).map(({ id }) => id);
      expect(listed.length).toBe(dispatches);
      expect(listed).toEqual(expect.arrayContaining(evidence.dispatch_ids));
    }
  });

  it("reads the newest 20,000 dispatches of one subject, says so, and still finds an older subject", async () => {
    await api.ingest(receipts(20_010, (index) => ({ model: index < 3 ? "rare" : "common", attempts: [ok()] })));
    expect(await api.get("findings?rule=unpriced_model")).toMatchObject({
      rows: [
        { dispatches: 20_000, sentence: expect.stringContaining("Older dispatches were not counted.") },
        { dispatches: 3, leg: { model: "rare" } },
      ],
      truncated: true,
      read_from: "2026-06-01T00:00:10.000Z",
    });
  });
});
