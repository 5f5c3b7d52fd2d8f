import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { PGlite } from "@electric-sql/pglite";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { CLUSTER_FOLDER } from "@/lib/server/db/embedded/start";
import { openDatabase } from "@/lib/server/storage/open";
import { apiClient, callHandler, serveFrom } from "../../support/api";
import { emptyDataDir, remove } from "../../support/scratch";
import { newDatabase } from "../../support/shared-postgres";

// The release that wrote format 1 (commit 4904287) took `inputs`, and then gave the summary, the dump and the backup.
const SENT = JSON.parse(readFileSync("test/fixtures/format-1/sent.json", "utf8"));
const DUMP = gunzipSync(readFileSync("test/fixtures/format-1/database.sql.gz")).toString();
const BACKUP = readFileSync("test/fixtures/format-1/legwork.backup.gz");

const FORMS = {
  async "a data directory"() {
    const dataDir = await emptyDataDir();
    const cluster = new PGlite(join(dataDir, CLUSTER_FOLDER));
    await cluster.exec(DUMP);
    await cluster.close();
    return { location: { dataDir }, dispose: () => remove(dataDir) };
  },
  async "a PostgreSQL database"() {
    const url = await newDatabase();
    const sql = postgres(url, { max: 1 });
    await sql.unsafe(DUMP).simple();
    await sql.end();
    return { location: { url } };
  },
  async "a backup"() {
    return { location: { url: await newDatabase() }, backup: BACKUP };
  },
};

describe.each(Object.keys(FORMS))("format 1 as %s", (form) => {
  const api = apiClient({ send: callHandler, project: "default" });
  let close;
  beforeAll(async () => {
    const { location, dispose, backup } = await FORMS[form]();
    const database = await openDatabase(location, "drizzle");
    close = () => database.close().finally(dispose);
    serveFrom(database);
    api.sql = database.client;
    if (backup) await api.post("restore", backup);
  });
  afterAll(() => close?.());

  it("has the same totals, events and prices", async () => {
    expect(SENT.summary).toMatchObject({ dispatches: 159, attempts: 248, spend: { known_usd: "2.76874096" } });
    expect(await api.summary()).toMatchObject(SENT.summary);
    expect(await api.summary("from_rows=true")).toMatchObject({ ...SENT.summary, latency_ms: expect.anything() });
    expect((await api.get("events")).rows).toHaveLength(SENT.events);
    expect((await api.get("prices")).rows).toMatchObject(SENT.prices);
  });

  it("ranks a dispatch that cost nothing above those of unknown cost", async () => {
    const costs = (await api.get("dispatches?order=costliest&limit=1000")).rows.map(({ known_usd }) => known_usd);
    expect([...new Set(costs)].slice(-2)).toEqual(["0", null]);
    expect(costs.lastIndexOf("0") + 1).toBe(costs.indexOf(null));
  });

  it("holds none of the secrets and prompts that it was stored with", async () => {
    expect(DUMP.match(/SECRET(?!_)/g).length).toBeGreaterThan(10);
    const tables = await api.sql`select tablename from pg_tables where schemaname = 'public'`;
    const rows = await Promise.all(tables.map(({ tablename }) => api.sql`select t::text from ${api.sql(tablename)} t`));
    expect(JSON.stringify(rows).match(/.{0,40}SECRET(?!_)/g)).toBeNull();
  });

  it("has one leg for the spellings that differ in letter case, and still exports them as they were sent", async () => {
    const { attempts } = await api.get("dispatches/upper-case");
    expect(attempts.map(({ provider, model, leg }) => [provider, model, leg])).toEqual([
      ["openai", "gpt-5", { provider: "openai", model: "gpt-5" }],
      ["OpenAI", "GPT-5", { provider: "openai", model: "gpt-5" }],
    ]);
    const providers = (await api.get("breakdown?by=provider")).rows.map(({ key }) => key.provider);
    expect(providers.filter((key) => /^openai$/i.test(key))).toEqual(["openai"]);
  });

  it("finds every receipt and line that it took a duplicate", async () => {
    for (const { route, query, file, body, took } of SENT.inputs.filter((input) => input.took > 0)) {
      const reply = await api.post(`${route}?${query}`, file ? readFileSync(`test/fixtures/${file}`) : body);
      expect([file, reply.accepted, reply.duplicates]).toEqual([file, 0, took]);
    }
    expect(await api.summary()).toMatchObject(SENT.summary);
  });

  it("counts no call twice when its spans are sent again, before or after a rebuild", async () => {
    const fresh = api.inNewProject();
    const captures = SENT.inputs.filter(({ file }) => file?.endsWith(".pb.gz"));
    async function sendTo(project) {
      for (const { file } of captures) {
        const headers = { "content-type": "application/x-protobuf" };
        expect((await project.call("POST", "/v1/traces", readFileSync(`test/fixtures/${file}`), headers)).status).toBe(
          200,
        );
      }
    }
    await sendTo(fresh);
    const traces = new Set((await fresh.dispatches()).map(({ id }) => id.slice(0, 32)));
    const callsIn = async (project) =>
      (await project.dispatches())
        .filter(({ id }) => traces.has(id.slice(0, 32)))
        .map(({ id, attempts }) => [id, attempts.length]);

    await sendTo(api);
    const resent = await callsIn(api);
    await api.post("rebuild");
    await api.post("prices/reprice");
    await sendTo(api);
    expect(resent.length).toBeGreaterThan(50);
    expect(resent).toEqual(await callsIn(fresh));
    expect(await callsIn(api)).toEqual(resent);
  });
});
