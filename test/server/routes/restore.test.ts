import { readFileSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { DAY_MS } from "@/lib/base/units";
import { applyRetention } from "@/lib/server/jobs/retention";
import { apiClient, callHandler, onPostgres } from "../../support/api";
import { murmurLine, receipt } from "../../support/samples";

const NEVER = new AbortController().signal;
const NOTHING = { dispatches: 0, events: 0, prices: 0, keys: 0, alerts: 0, policy_versions: 0 };

const server = apiClient({ send: callHandler, project: null });
const daysAgo = (days) => Date.now() - days * DAY_MS;

async function backUp() {
  return Buffer.from(await (await callHandler(new Request("http://127.0.0.1/api/v1/backup"))).arrayBuffer());
}

onPostgres((api) => {
  const ids = async (project = api) => (await project.dispatches()).map(({ id }) => id).sort();
  const settings = async (name = api.project) => (await server.get("projects")).rows.find((row) => row.name === name);
  const keepFor = (days) => api.ok("PATCH", `projects/${api.project}`, { retention_days: days });
  const deleteProject = () => api.ok("DELETE", `projects/${api.project}`);
  const restore = async (backup, query = "") => (await api.post(`restore?${query}`, backup)).rows;

  it("restores the one project that is named, and leaves the newer data of the others", async () => {
    const other = api.inNewProject();
    await api.ingest(receipt("mine"));
    await other.ingest(receipt("older"));
    const backup = await backUp();
    await other.ingest(receipt("newer"));
    await deleteProject();

    const { status, body } = await server.call("POST", "restore", backup);
    expect([status, body.detail]).toEqual([
      409,
      `Nothing was restored, because ${other.project} is not empty here. Restore ${api.project} alone with ` +
        "--project NAME. To put the backup's in a project's place, restore with --replace and --project NAME. " +
        `Replacing ${other.project} discards 1 dispatch, added or changed since the backup.`,
    ]);
    expect(await restore(backup)).toEqual([
      { name: api.project, ...NOTHING, dispatches: 1, retention_days: null, key_list: [], discards: null },
    ]);
    await restore(backup, "replace=true");
    expect([await ids(), await ids(other)]).toEqual([["mine"], ["newer", "older"]]);
  });

  it("names the projects that a backup holds when it lacks the one asked for", async () => {
    const { status, body } = await api.call("POST", "restore", readFileSync("test/fixtures/backup-schema-1.jsonl"));
    expect([status, body.detail]).toEqual([404, `The backup has no project ${api.project}. It holds: released.`]);
  });

  it("counts what was added or changed since the backup as discarded, and changes nothing in a dry run", async () => {
    const event = (id) => ({ event: "deadline", id, at: daysAgo(1) });
    await api.ingest([receipt("same"), receipt("deleted", { session_id: "gone" }), event("same")]);
    await api.ingest(murmurLine("inference_retry", "began", 0, { turn: 1, attempt: 1, status: 500, delay_ms: 1 }));
    await api.post("prices", { model: "same", input: 1, output: 1 });
    await api.post("prices", { model: "changed", input: 1, output: 1 });
    await api.post("keys", { scope: "read" });
    const backup = await backUp();
    expect(await restore(backup, "dry_run=true")).toMatchObject([{ discards: NOTHING }]);

    await api.ok("DELETE", "sessions/gone");
    await api.ingest([receipt("new 1"), receipt("new 2"), event("new")]);
    await api.ingest(murmurLine("inference", "ended", 1, { turn: 1, attempts: 2 }));
    await api.post("prices", { model: "changed", input: 2, output: 2 });
    await api.post("keys", { scope: "read" });
    const before = await api.get("export");
    const discards = { dispatches: 3, events: 1, prices: 1, keys: 1 };
    expect(await restore(backup, "dry_run=true&replace=true")).toMatchObject([{ dispatches: 3, prices: 2, discards }]);
    expect(await api.get("export")).toBe(before);
    expect(await restore(backup, "replace=true")).toMatchObject([{ discards }]);
    expect(await restore(backup, "dry_run=true")).toMatchObject([{ discards: NOTHING }]);
    expect((await api.summary()).dispatches).toBe(3);
  });

  it.each([
    ["deleted", deleteProject],
    ["replaced", async () => undefined],
  ])("keeps a key revoked after its project was %s, and lists each key", async (_, between) => {
    const kept = await api.post("keys", { scope: "read", name: "kept" });
    const leaked = await api.post("keys", { scope: "ingest", name: "leaked" });
    const backup = await backUp();
    const { revoked_at } = await api.ok("DELETE", `keys/${leaked.id}`);
    await between();

    for (const query of ["dry_run=true", "replace=true", "replace=true"]) {
      const [{ key_list }] = await restore(backup, query);
      expect(key_list.toSorted((a, b) => a.name.localeCompare(b.name))).toEqual([
        { id: kept.id, name: "kept", scope: "read", last_four: kept.key.slice(-4), revoked: false },
        { id: leaked.id, name: "leaked", scope: "ingest", last_four: leaked.key.slice(-4), revoked: true },
      ]);
    }
    const stored = (await api.get("keys")).rows.map((key) => [key.name, key.revoked_at]);
    expect(Object.fromEntries(stored)).toEqual({ kept: null, leaked: revoked_at });

    vi.stubEnv("LEGWORK_ADMIN_PASSWORD", "correct horse battery");
    const statusWith = async ({ key }) =>
      (await apiClient({ send: callHandler, project: null, key }).call("GET", "summary")).status;
    const statuses = [await statusWith(kept), await statusWith(leaked)];
    vi.unstubAllEnvs();
    expect(statuses).toEqual([200, 401]);
  });

  async function restoreExpired() {
    await api.ingest(receipt("old", { started_at: daysAgo(31) }));
    await keepFor(30);
    await restore(await backUp(), "replace=true");
  }

  it("holds a restored project's retention for seven days", async () => {
    await restoreExpired();
    const daysHeld = (Date.parse((await settings()).retention_held_until) - Date.now()) / DAY_MS;
    expect(daysHeld).toBeCloseTo(7, 2);
    await applyRetention(api.db, NEVER, Date.now() + 6.99 * DAY_MS);
    expect(await ids()).toEqual(["old"]);
    await applyRetention(api.db, NEVER, Date.now() + 7.01 * DAY_MS);
    expect(await ids()).toEqual([]);
  });

  it("ends the hold when the retention is set again", async () => {
    await restoreExpired();
    expect(await keepFor(30)).toMatchObject({ retention_days: 30, retention_held_until: null });
    await applyRetention(api.db, NEVER);
    expect(await ids()).toEqual([]);
  });

  it("warns once of records that are older than the retention, and says when they will go", async () => {
    const aged = (days) => receipt(`${days} days`, { started_at: daysAgo(days) });
    expect((await api.ingest(aged(400))).warnings).toEqual([]);
    await keepFor(30);
    const message =
      "older than the project's retention of 30 days, so it and any others as old will be deleted within a minute; " +
      "to keep them, lengthen the retention in Settings and send them again";
    expect((await api.ingest([aged(29), aged(31), aged(32)])).warnings).toEqual([{ line: 2, path: "", message }]);
    const turn = murmurLine("inference", "turn", 0, { timestamp: daysAgo(31) });
    expect((await api.ingest(turn)).warnings).toEqual([{ line: 1, path: "", message }]);

    await restore(await backUp(), "replace=true");
    const day = (await settings()).retention_held_until.slice(0, 10);
    expect((await api.ingest(aged(33))).warnings[0].message).toContain(`will be deleted on ${day};`);
  });

  it("restores whole a backup that version 0.1 wrote", async () => {
    const { rows } = await server.post("restore", readFileSync("test/fixtures/backup-schema-1.jsonl"));
    expect(rows).toMatchObject([{ name: "released", dispatches: 2, events: 3, prices: 1, keys: 2 }]);
    expect(rows[0].key_list).toMatchObject([
      { name: "kept", revoked: false },
      { name: "leaked", revoked: true },
    ]);
    const released = apiClient({ send: callHandler, project: "released" });
    expect(await released.summary()).toMatchObject({ dispatches: 2, attempts: 4, spend: { known_usd: "0.0045" } });
    expect((await released.get("ingest-errors")).rows).toHaveLength(1);
    expect(await released.post("rebuild")).toMatchObject({ groups: 1 });
    expect(await settings("released")).toMatchObject({ retention_days: 3650 });
  });
});
