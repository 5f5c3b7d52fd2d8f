import { gunzipSync } from "node:zlib";
import { getTableColumns, getTableName, is } from "drizzle-orm";
import { PgTable } from "drizzle-orm/pg-core";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import * as schema from "@/lib/server/db/schema";
import { PROJECT_TABLES } from "@/lib/server/db/schema";
import { purgeDeletedProjects } from "@/lib/server/jobs/delete-project";
import { applyRetention } from "@/lib/server/jobs/retention";
import { runIfDue } from "@/lib/server/jobs/schedule";
import { fold } from "@/lib/server/rollups/fold";
import { summarise } from "@/lib/server/summaries/refresh";
import { calls, startReceiver } from "../../support/alerts";
import { apiClient, callHandler, onEachDatabase } from "../../support/api";
import { exportOf } from "../../support/captures";
import { EVERYTHING_QUERY, everyKindOfLine } from "../../support/everything";
import { murmurLine, receipt } from "../../support/samples";
import { expectAgreement } from "../rollups/agreement";

const DAY_MS = 86_400_000;
const NEVER = new AbortController().signal;
const EVERYTHING = everyKindOfLine().join("\n");

const daysAgo = (days) => Date.now() - days * DAY_MS;
const lineAt = (days, type, id, fields) => murmurLine(type, id, 0, { timestamp: daysAgo(days), ...fields });

it("deletes from every table that has a project's rows", () => {
  const tables = Object.values(schema).filter((table) => is(table, PgTable) && "projectId" in getTableColumns(table));
  expect(PROJECT_TABLES.map(getTableName).sort()).toEqual(tables.map(getTableName).sort());
});

onEachDatabase((api) => {
  const idOf = async (name) => (await api.sql`select id from projects where name = ${name}`)[0].id;
  const keepFor = (days) => api.ok("PATCH", `projects/${api.project}`, { retention_days: days });

  /** The tables that hold rows of a project. */
  async function tablesHolding(id) {
    const holds = async (name) => (await api.sql`select from ${api.sql(name)} where project_id = ${id} limit 1`).length;
    const names = PROJECT_TABLES.map(getTableName);
    const held = await Promise.all(names.map(holds));
    return names.filter((_, index) => held[index]);
  }

  it("keeps everything until retention is set, then only what is recent, in that project alone", async () => {
    const other = api.inNewProject();
    const old = Array.from({ length: 1200 }, (_, n) => receipt(`old-${n}`, { started_at: daysAgo(31) }));
    const events = [31, 29].map((days) => ({ event: "deadline", id: `${days}`, at: daysAgo(days) }));
    await api.ingest([...old, receipt("recent", { started_at: daysAgo(29) }), ...events]);
    await other.ingest(old[0]);
    await applyRetention(api.db, NEVER);
    expect((await api.summary()).dispatches).toBe(1201);

    expect(await keepFor(30)).toMatchObject({ name: api.project, retention_days: 30 });
    await applyRetention(api.db, NEVER);
    expect((await api.dispatches()).map(({ id }) => id)).toEqual(["recent"]);
    expect((await api.get("events")).rows.map(({ id }) => id)).toEqual(["29"]);
    expect((await other.summary()).dispatches).toBe(1);
  });

  it.each([0, -1, 1.5, "30", undefined])("refuses a retention of %s", async (days) => {
    const { status, body } = await api.call("PATCH", `projects/${api.project}`, { retention_days: days });
    expect([status, body.detail]).toEqual([400, expect.stringContaining("retention_days")]);
  });

  it("expires a turn whole or not at all, and keeps the header of a session that goes on", async () => {
    await api.ingest([
      lineAt(40, "session_start", "header", { model: "gpt-5", task_id: undefined, turn: undefined }),
      lineAt(39, "inference", "ended", { turn: 0 }),
      lineAt(31, "inference_retry", "began", { turn: 1, attempt: 1, status: 500, delay_ms: 1 }),
      lineAt(29, "inference", "straddles", { turn: 1, attempts: 2 }),
    ]);
    const [, straddling] = await api.dispatches();
    await keepFor(30);
    await applyRetention(api.db, NEVER);
    expect(await api.post("rebuild")).toMatchObject({ groups: 1, changed: 0 });
    expect(await api.dispatches()).toEqual([straddling]);
    expect(straddling.attempts.map(({ model }) => model)).toEqual(["gpt-5", "gpt-5"]);
  });

  it("deletes an old line that only told of an event, though its session goes on", async () => {
    await api.ingest([lineAt(40, "task_failed", "old", { reason: "private" }), lineAt(1, "inference", "recent")]);
    const stored = async () =>
      api.sql`select id from records where project_id = ${await idOf(api.project)} order by at`;
    expect([...(await stored())]).toEqual([{ id: "old" }, { id: "recent" }]);
    await keepFor(30);
    await applyRetention(api.db, NEVER);
    expect([...(await stored())]).toEqual([{ id: "recent" }]);
  });

  it("leaves no line or span of any format once all is past its retention", async ({ onTestFinished }) => {
    await api.ingest(`${EVERYTHING}\n{broken`, EVERYTHING_QUERY);
    await keepFor(1);
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.UTC(2200, 0));
    onTestFinished(() => clock.mockRestore());
    await applyRetention(api.db, NEVER);
    await fold(api.db, await idOf(api.project));
    await summarise(api.db, await idOf(api.project), 0);
    expect(await tablesHolding(await idOf(api.project))).toEqual(["rates", "counters"]);
  });

  it("deletes each session for good, and takes it again when it is sent again", async () => {
    await api.ingest(EVERYTHING, EVERYTHING_QUERY);
    const whole = await api.summary();
    let left = whole.dispatches;
    for (const { key, dispatches } of (await api.get("breakdown?by=session")).rows) {
      const path = `sessions/${encodeURIComponent(key.session)}`;
      expect(await api.ok("DELETE", path)).toMatchObject({ dispatches });
      expect(await api.post("rebuild")).toMatchObject({ changed: 0 });
      left -= dispatches;
      expect([(await api.summary()).dispatches, (await api.call("DELETE", path)).status]).toEqual([left, 404]);
    }
    expect(left).toBe(0);
    await api.ingest(EVERYTHING, EVERYTHING_QUERY);
    expect(await api.summary()).toEqual(whole);
  });

  describe("in a trace that sessions share", () => {
    const spansLeft = async () =>
      (await api.sql`select id from records where project_id = ${await idOf(api.project)} order by id`).map(({ id }) =>
        Number.parseInt(id.slice(-16), 16),
      );
    const attemptsBySession = async () => (await api.dispatches()).map((row) => [row.session_id, row.attempts.length]);

    function call(id, session, parent = 0) {
      const attributes = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-5" };
      const named = session && { "session.id": session };
      return exportOf({ id, parent, from: id * 5000, to: id * 5000 + 900, attributes: { ...attributes, ...named } });
    }

    /** The call's `n`th request. Its id is the call's, times ten, plus `n`. */
    function request(parent, n, status) {
      const from = parent * 5000 + n * 100;
      const attributes = {
        "http.request.method": "POST",
        "url.full": "https://api.openai.com/v1/chat/completions",
        "http.response.status_code": status,
      };
      return exportOf({ id: parent * 10 + n, parent, from, to: from + 50, kind: 3, attributes });
    }

    function agent(id, session) {
      const attributes = { "gen_ai.operation.name": "invoke_agent", "gen_ai.request.model": "gpt-5" };
      return exportOf({ id, from: 0, to: 99_000, attributes: { ...attributes, "session.id": session } });
    }

    it("deletes one session's spans, and late spans still join the other's dispatches", async () => {
      const gone = [call(1, "gone"), request(1, 1, 500), request(1, 2, 200)];
      await api.ingest([...gone, call(2, "stays"), request(2, 1, 500)]);
      expect(await api.ok("DELETE", "sessions/gone")).toEqual({ dispatches: 1, events: 0 });
      expect(await spansLeft()).toEqual([2, 21]);

      await api.ingest([request(2, 2, 200), call(3, "late")]);
      expect(await api.post("rebuild")).toMatchObject({ changed: 0 });
      expect(await attemptsBySession()).toEqual([
        ["stays", 2],
        ["late", 1],
      ]);
      await api.ingest(gone);
      expect(await attemptsBySession()).toEqual([
        ["gone", 2],
        ["stays", 2],
        ["late", 1],
      ]);
    });

    it("deletes the calls that took their session from a wrapper, and the wrapper", async () => {
      await api.ingest([agent(8, "gone"), call(1, null, 8), request(1, 1, 200), agent(9, "stays"), call(2, null, 9)]);
      await api.ok("DELETE", "sessions/gone");
      expect(await spansLeft()).toEqual([2, 9]);
    });

    it("keeps another session's call that was made within the deleted session's wrapper", async () => {
      await api.ingest([agent(8, "gone"), call(1, null, 8), call(2, "stays", 8)]);
      await api.ok("DELETE", "sessions/gone");
      expect(await api.post("rebuild")).toMatchObject({ groups: 1, changed: 0 });
      expect(await attemptsBySession()).toEqual([["stays", 1]]);
    });

    it("keeps another session's dispatch as it is where its spans alone would assemble differently", async () => {
      const attributes = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-5" };
      const failedAround = exportOf({ id: 9, from: 0, to: 99_000, attributes, status: { code: 2 } });
      await api.ingest([failedAround, call(1, "gone", 9), call(2, "stays", 9)]);
      const stays = await api.dispatches("session=stays");
      await api.ok("DELETE", "sessions/gone");
      await api.post("rebuild");
      expect([await api.dispatches(), await spansLeft()]).toEqual([stays, []]);
    });

    it("changes no other session's dispatch, however the spans are nested", async () => {
      const spanOf = fc.record({
        session: fc.constantFrom("gone", "stays", null),
        operation: fc.constantFrom("chat", "chat", "invoke_agent"),
        parent: fc.nat(8),
        from: fc.nat(3000),
        failed: fc.boolean(),
      });
      const traces = fc.sample(fc.array(spanOf, { minLength: 4, maxLength: 8 }), { seed: 1, numRuns: 150 });
      const spans = traces.flatMap((trace, at) =>
        trace.map(({ session, operation, parent, from, failed }, n) => {
          const named = session && { "session.id": session };
          const attributes = { "gen_ai.operation.name": operation, "gen_ai.request.model": `m${n % 2}`, ...named };
          const status = { code: failed ? 2 : 0 };
          return exportOf({
            trace: at + 1,
            id: n + 1,
            parent: parent % (n + 1),
            from,
            to: from + 500,
            attributes,
            status,
          });
        }),
      );
      await api.ingest(spans);
      const others = (await api.dispatches()).filter(({ session_id }) => session_id !== "gone");
      await api.ok("DELETE", "sessions/gone");
      expect(await api.post("rebuild")).toMatchObject({ changed: 0 });
      expect(await api.dispatches()).toEqual(others);
    });

    it("deletes only the calls that name no session when the trace's own session is deleted", async () => {
      await api.ingest([call(1, null), call(2, "stays")]);
      await api.ok("DELETE", `sessions/${"1".padStart(32, "0")}`);
      expect(await spansLeft()).toEqual([2]);
    });
  });

  it.each([".", ".."])("opens and deletes what is named %s, by an id in the query", async (id) => {
    await api.ingest([receipt(id, { session_id: id }), receipt("-", { session_id: "-" })]);
    expect(await api.get(`dispatches/-?id=${id}`)).toMatchObject({ id });
    expect(await api.get(`sessions/-?id=${id}`)).toMatchObject({ id });
    expect((await api.call("DELETE", `sessions/other?id=${id}`)).status).toBe(400);
    await api.ok("DELETE", `sessions/-?id=${id}`);
    expect([(await api.dispatches()).length, (await api.get("sessions/-")).id]).toEqual([1, "-"]);
  });

  it("deletes a project with all its rows, and frees its name", async () => {
    await api.ingest(`${EVERYTHING}\n{broken`, EVERYTHING_QUERY);
    await api.post("keys", { scope: "read" });
    await api.post("prices", { model: "acme-4", input: 1, output: 1 });
    await api.post("declarations", { cause: "unknown_tier", subject: "service_tier=scale" });
    const models = [{ id: "acme-5", match: { equals: "acme-5" }, prices: { input_mtok: 1 } }];
    await api.ok("PUT", "catalogue", [{ id: "acme", name: "Acme", api_pattern: "", models }]);
    await api.ok("PUT", "policies/checkout", { policy: {} });
    const receiver = await startReceiver();
    onTestFinished(receiver.stop);
    await api.ingest(calls(1, Date.now()));
    const when = { metric: "dispatches", above: 0, over: "1h" };
    await api.post("alerts", { name: "any", when, notify: [{ url: receiver.url }] });
    const id = await idOf(api.project);
    await fold(api.db, id);
    await summarise(api.db, id, 0);
    await api.ingest(receipt("not summarised"));
    await fold(api.db, id);
    await api.ingest(receipt("not folded"));
    expect(await tablesHolding(id)).toHaveLength(PROJECT_TABLES.length);

    await api.ok("DELETE", `projects/${api.project}`);
    expect(await tablesHolding(id)).toEqual([]);
    expect((await api.call("DELETE", `projects/${api.project}`)).status).toBe(404);
    expect(await api.post("projects", { name: api.project })).toMatchObject({ last_started_at: null });
    expect((await api.call("POST", "projects", { name: api.project })).status).toBe(409);
  });

  it("leaves no row behind when a project is deleted during ingest", async () => {
    await api.ingest(receipt("first"));
    const id = await idOf(api.project);
    const post = (n) => api.call("POST", "ingest", [receipt(`${n}`), murmurLine("inference", `${n}`, n, { turn: n })]);
    const replies = await Promise.all([
      post(1),
      post(2),
      api.call("DELETE", `projects/${api.project}`),
      post(3),
      post(4),
    ]);
    expect(replies.filter(({ status }) => status !== 200 && status !== 503)).toEqual([]);
    expect(await tablesHolding(id)).toEqual([]);
  });

  it("finishes in the background a deletion that was interrupted", async () => {
    await api.ingest(receipt("a"));
    const [{ id }] = await api.sql`update projects set name = null where name = ${api.project} returning id`;
    await purgeDeletedProjects(api.db, NEVER);
    expect([await tablesHolding(id), [...(await api.sql`select from projects where id = ${id}`)]]).toEqual([[], []]);
  });

  it("leaves no row behind when one of two that are purging a project runs out of time", async () => {
    await api.ingest(Array.from({ length: 3000 }, (_, n) => receipt(`${n}`, { attempts: [] })));
    const [{ id }] = await api.sql`update projects set name = null where name = ${api.project} returning id`;
    const timeUp = new AbortController();
    const purging = () => purgeDeletedProjects(api.db, timeUp.signal).finally(() => timeUp.abort());
    await Promise.all([purging(), purging()]);
    await purgeDeletedProjects(api.db, NEVER);
    expect(await tablesHolding(id)).toEqual([]);
  });

  it("keeps rollups, whose rows can be longer than a line may be, out of a backup, and makes them again", async () => {
    await api.ingest(receipt("folded"));
    await fold(api.db, await idOf(api.project));
    await api.ingest(receipt("waiting"));
    const response = await callHandler(new Request(`http://127.0.0.1/api/v1/backup?project=${api.project}`));
    const saved = Buffer.from(await response.arrayBuffer());
    expect(gunzipSync(saved).toString()).not.toContain('"table":"rollup');
    await apiClient({ send: callHandler, project: null }).post("restore?replace=true", saved);
    expect([(await api.summary()).dispatches, await expectAgreement(api, {}, [])]).toEqual([2, true]);
  });

  it("rebuilds, batch by batch, the dispatches that an older assembly got wrong, and no others", async () => {
    await api.ingest([
      receipt("whole"),
      ...Array.from({ length: 700 }, (_, turn) => murmurLine("inference", `${turn}`, turn, { turn })),
    ]);
    const right = await api.get("export");
    await api.sql`
      update dispatches set digest = 'older', outcome = 'failed' where project_id = ${await idOf(api.project)} and id in (
        select id from dispatches where project_id = ${await idOf(api.project)} and group_key is not null limit 600)`;

    const first = await api.post("rebuild");
    const second = await api.post(`rebuild?cursor=${encodeURIComponent(first.next_cursor)}`);
    expect([first.groups, second.groups, first.changed + second.changed, second.next_cursor]).toEqual([
      500,
      200,
      600,
      null,
    ]);
    expect(await api.get("export")).toEqual(right);
  });

  it("rebuilds in a smaller batch the groups that together hold more attempts than a request may", async () => {
    await api.ingest(Array.from({ length: 330 }, (_, turn) => murmurLine("inference", `${turn}`, turn, { turn })));
    // Altered in place, since storing 205,000 attempts would take long.
    await api.sql`
      update records set data = data || '{"attempts": 1000}' where ctid in (
        select ctid from records where project_id = ${await idOf(api.project)} order by group_key desc limit 205)`;
    expect(await api.post("rebuild")).toEqual({ groups: 125, changed: 0, next_cursor: expect.any(String) });
  });

  it("gives a chore to one of the processes that find it due, and again when its period is over", async () => {
    const chore = { name: api.project, everyS: 3600, run: vi.fn() };
    const everyProcess = () => Promise.all([1, 2, 3, 4].map(() => runIfDue(api.db, chore, NEVER)));
    await everyProcess();
    await everyProcess();
    expect(chore.run).toHaveBeenCalledTimes(1);
    await api.sql`update chores set due_at = now() where name = ${chore.name}`;
    await everyProcess();
    expect(chore.run).toHaveBeenCalledTimes(2);
  });
});
