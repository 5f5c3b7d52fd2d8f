import { describe, expect, it } from "vitest";
import { onEachDatabase } from "../../support/api";
import { linesOf, receipt } from "../../support/samples";

const costing = (id, started_at, cost_usd) => receipt(id, { started_at, attempts: [{ settlement: "ok", cost_usd }] });

const TRAFFIC = [
  receipt("fallback", {
    session_id: "s1",
    purpose: "plan",
    tags: { env: "prod" },
    attempts: [
      { provider: "a", model: "m1", settlement: "failed", status: 529, error: "Overloaded at 100%" },
      { provider: "b", model: "m2", settlement: "ok", reason: "route_fallback", cost_usd: "0.25" },
    ],
  }),
  receipt("refused", {
    started_at: "2026-08-20T10:00:00Z",
    session_id: "s2",
    tags: { env: "dev" },
    attempts: [{ provider: "b", model: "m2", settlement: "failed", status: 400, cost_usd: "0.5" }],
  }),
  receipt("empty", { started_at: "2026-08-20T11:00:00Z", attempts: [] }),
];

onEachDatabase((api) => {
  describe("the filter", () => {
    it.each([
      ["from=2026-08-20T10:00:00Z&to=2026-08-20T11:00:00Z", ["refused"], 1],
      ["from=2026-08-20T15:30:00+05:30", ["refused", "empty"], 1],
      ["session=s1&session=s2", ["fallback", "refused"], 3],
      ["session=", ["empty"], 0],
      ["tag.env=prod", ["fallback"], 2],
      ["outcome=failed&stop=not_dispatched", ["empty"], 0],
      ["provider=b", ["fallback", "refused"], 2],
      ["provider=b&settlement=failed", ["refused"], 1],
      ["provider=a&settlement=ok", [], 0],
      ["status=529&status=400", ["fallback", "refused"], 2],
      ["domain=provider&billing=released", ["fallback"], 1],
      ["q=overloaded", ["fallback"], 1],
      ["q=o%25d", [], 0],
    ])("%s selects the same in totals, the list and the export", async (query, ids, attempts) => {
      await api.ingest(TRAFFIC);
      expect(await api.summary(query)).toMatchObject({ dispatches: ids.length, attempts });
      expect((await api.dispatches(query)).map(({ id }) => id)).toEqual(ids);
      const exported = (await api.get(`export?${query}`)).split("\n").filter(Boolean);
      expect(exported.map((line) => JSON.parse(line).id)).toEqual(ids);
      const csvRows = linesOf(await api.get(`export?format=csv&${query}`)).length - 1;
      expect(csvRows).toBe(attempts + Number(ids.includes("empty")));
    });
  });

  it.each([
    ["summary?modle=x", 'Unknown parameter "modle"'],
    ["summary?outcome=fine", "outcome: expected one of ok, failed, cancelled, open"],
    ["summary?status=teapot", "status: expected an HTTP status"],
    ["summary?from=yesterday", "from: expected an RFC 3339 time"],
    ["summary?from=2026-02-30T00:00:00Z", "from: expected an RFC 3339 time"],
    ["summary?session=%00", "session: cannot hold U+0000"],
    ["summary?project=a/b", "project: expected"],
    ["breakdown", "by: expected"],
    ["breakdown?by=colour", "by: expected one of leg,"],
    ["series?bucket=year", "bucket: expected one of minute, 15m, hour, day"],
    ["series?tz=Mars/Olympus", "tz: expected an IANA time zone"],
    ["series?fill=true", "fill: needs both from and to"],
    ["dispatches?limit=1001", "limit: expected at most 1000"],
    ["dispatches?cursor=abc", "cursor: not one that Legwork gave out"],
  ])("refuses %s, and says why", async (path, cause) => {
    const { status, body } = await api.call("GET", path);
    expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  });

  it.each(["leg", "provider", "purpose", "runtime", "session", "stop", "domain", "status", "reason", "tag.env"])(
    "breaks down by %s into rows whose attempts and spend add up, with one for the null key",
    async (by) => {
      await api.ingest(TRAFFIC);
      const { rows } = await api.get(`breakdown?by=${by}`);
      expect(rows.reduce((sum, row) => sum + row.attempts, 0)).toBe(3);
      expect(rows.reduce((sum, row) => sum + Number(row.spend.known_usd), 0)).toBe(0.75);
      expect(rows.map(({ key }) => key)).toContainEqual(
        by === "leg" ? { provider: null, model: null } : { [by]: null },
      );
    },
  );

  it("shows one project nothing of another", async () => {
    await api.ingest(TRAFFIC);
    const other = api.inNewProject();
    expect(await other.summary()).toMatchObject({
      dispatches: 0,
      spend: { known_usd: "0" },
      latency_ms: { p50: null },
    });
    expect((await other.call("GET", "dispatches/fallback")).status).toBe(404);
    expect(await other.ingest(receipt("fallback"))).toMatchObject({ accepted: 1 });
    expect(await other.summary()).toMatchObject({ dispatches: 1, attempts: 1 });
    expect((await api.get("projects")).rows).toContainEqual({
      name: api.project,
      retention_days: null,
      first_started_at: "2026-08-20T09:00:00.000Z",
      last_started_at: "2026-08-20T11:00:00.000Z",
      last_past_started_at: "2026-08-20T11:00:00.000Z",
      first_event_at: null,
      last_event_at: null,
      retention_held_until: null,
      tag_attributes: [],
    });
  });

  const spendBy = async (query) =>
    (await api.get(`series?${query}`)).rows.map((row) => [row.start, row.spend.known_usd]);

  it("splits days and hours where the time zone does", async () => {
    await api.ingest([costing("a", "2026-08-20T18:29:59Z", 1), costing("b", "2026-08-20T18:30:00Z", 2)]);
    expect(await spendBy("bucket=day&tz=Asia/Kolkata")).toEqual([
      ["2026-08-19T18:30:00.000Z", "1"],
      ["2026-08-20T18:30:00.000Z", "2"],
    ]);
    expect(await spendBy("bucket=hour&tz=Asia/Kolkata")).toEqual([
      ["2026-08-20T17:30:00.000Z", "1"],
      ["2026-08-20T18:30:00.000Z", "2"],
    ]);
    expect(await spendBy("bucket=15m")).toEqual([
      ["2026-08-20T18:15:00.000Z", "1"],
      ["2026-08-20T18:30:00.000Z", "2"],
    ]);
    expect(await spendBy("bucket=day")).toEqual([["2026-08-20T00:00:00.000Z", "3"]]);
  });

  it("gives a 25-hour day all its hours, and fills empty days when asked", async () => {
    const midnight = Date.parse("2026-11-01T04:00:00Z");
    await api.ingest(
      Array.from({ length: 27 }, (_, hour) => costing(`h${hour}`, midnight + (hour - 1) * 3_600_000, 1)),
    );
    const range = "tz=America/New_York&from=2026-10-31T04:00:00Z&to=2026-11-04T05:00:00Z";
    expect(await spendBy(`bucket=day&fill=true&${range}`)).toEqual([
      ["2026-10-31T04:00:00.000Z", "1"],
      ["2026-11-01T04:00:00.000Z", "25"],
      ["2026-11-02T05:00:00.000Z", "1"],
      ["2026-11-03T05:00:00.000Z", "0"],
    ]);
    expect(await spendBy(`bucket=hour&${range}`)).toHaveLength(27);
    expect((await api.summary()).spend.known_usd).toBe("27");
  });

  it("pages through 500 dispatches with one timestamp, each exactly once", async () => {
    const ids = Array.from({ length: 500 }, (_, index) => `d${index}`);
    await api.ingest(ids.map((id) => receipt(id)));
    const seen = [];
    let cursor = "";
    do {
      const page = await api.get(`dispatches?limit=125&cursor=${cursor}`);
      expect(page.rows).toHaveLength(125);
      seen.push(...page.rows.map(({ id }) => id));
      cursor = page.next_cursor;
    } while (cursor);
    expect(seen.toSorted()).toEqual(ids.toSorted());
  });

  it("exports more than one page", async () => {
    await api.ingest(Array.from({ length: 1001 }, (_, index) => receipt(`d${index}`)));
    expect(new Set(linesOf(await api.get("export"))).size).toBe(1001);
    expect(linesOf(await api.get("export?format=csv"))).toHaveLength(1002);
  });

  it("keeps users' text as text in SQL, ids and CSV", async () => {
    const [id, key, value] = ['a/b?c=%20 "d" {e,f}\\', "o'brien", `x"; drop table attempts; --`];
    const attempts = [{ settlement: "failed", error: '<script>alert("x")</script>\nNULL' }];
    await api.ingest(receipt(id, { model: "=1+1", purpose: "NULL", tags: { [key]: value }, attempts }));

    const stored = await api.get(`dispatches/${encodeURIComponent(id)}`);
    expect(stored).toMatchObject({ id, purpose: "NULL", tags: { [key]: value }, attempts });
    expect((await api.summary(new URLSearchParams({ [`tag.${key}`]: value }))).dispatches).toBe(1);
    expect((await api.get(`breakdown?by=tag.${key}`)).rows[0].key).toEqual({ [`tag.${key}`]: value });
    const csv = await api.get("export?format=csv");
    expect(csv).toContain(",'=1+1,");
    expect(csv).toContain('"<script>alert(""x"")</script>\nNULL"');
  });
});
