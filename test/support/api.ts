import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, beforeEach, describe, inject } from "vitest";
import { databaseOn } from "@/lib/server/db/database";
import { router } from "@/lib/server/http/router";
import { Capacity } from "@/lib/server/process/capacity";
import { log } from "@/lib/server/process/log";
import { ROUTES } from "@/lib/server/routes";
import { Simulator } from "@/lib/server/simulator/simulator";
import { migrate } from "@/lib/server/storage/migrate";
import { openDatabase } from "@/lib/server/storage/open";
import { emptyDataDir } from "./scratch";
import { newDatabase } from "./shared-postgres";

log.level = "error";

let served;

/** Makes this open database the one that `callHandler` uses. */
export function serveFrom(database) {
  served = database;
}

export const context = {
  databases: {
    get primary() {
      return databaseOn(served.client);
    },
    get lagging() {
      return this.primary;
    },
  },
  get password() {
    return process.env.LEGWORK_ADMIN_PASSWORD || null;
  },
  proxies: 0,
  publicUrl: null,
  webhookGuard: { allowed: null },
  replies: new Map(),
  capacity: new Capacity(),
  simulator: new Simulator(),
};

export const callHandler = router(context, ROUTES).fetch;

function encoded(body) {
  return body === undefined || typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
}

/** Calls Legwork's API within one project, or with a null one naming none. Paths are relative to /api/v1/. */
export function apiClient({ url = "http://127.0.0.1", send = fetch, project = randomUUID(), key = null }) {
  const api = {
    project,
    /** Returns `{ status, headers, body }`, with a JSON body parsed. */
    async call(method, path, body, headers = {}) {
      const target = new URL(path, `${url}/api/v1/`);
      if (api.project && !target.searchParams.has("project")) target.searchParams.set("project", api.project);
      const sent = { ...(key && { authorization: `Bearer ${key}` }), ...headers };
      const response = await send(new Request(target, { method, headers: sent, body: encoded(body) }));
      const isJson = /[/+]json/.test(response.headers.get("content-type"));
      return { status: response.status, headers: response.headers, body: await response[isJson ? "json" : "text"]() };
    },
    /** Returns the body, and throws unless the status is 200. */
    async ok(method, path, body) {
      const reply = await api.call(method, path, body);
      if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
      return reply.body;
    },
    get: (path) => api.ok("GET", path),
    post: (path, body) => api.ok("POST", path, body),
    ingest: (body, query = "") => api.post(`ingest?${query}`, body),
    summary: (query = "") => api.get(`summary?${query}`),
    dispatches: async (query = "") => (await api.get(`dispatches?order=oldest&limit=1000&${query}`)).rows,
    inNewProject: () => apiClient({ url, send, key }),
  };
  return api;
}

let embedded;
let databasesOpened = 0;

/** Each gives an empty database. Starting an embedded one takes seconds, so a worker keeps its own until it exits. */
const OPENERS = {
  async embedded() {
    embedded ??= await openDatabase({ dataDir: await emptyDataDir(inject("scratch")) }, "drizzle");
    await embedded.client.unsafe("drop schema public cascade; create schema public");
    await migrate(databaseOn(embedded.client), "drizzle");
    return { ...embedded, close() {} };
  },
  PostgreSQL: async () => openDatabase({ url: await newDatabase() }, "drizzle"),
};

/**
 * Runs the same tests against the real route handlers on the embedded database and on PostgreSQL.
 * Each test has a new project. `api.db` and `api.sql` reach the database itself.
 */
export function onEachDatabase(defineTests, kinds = Object.keys(OPENERS)) {
  describe.each(kinds)("on %s", (kind) => {
    const api = apiClient({ send: callHandler });
    let database;
    beforeAll(async () => {
      database = await OPENERS[kind]();
      // The server's caches go by a project's id, and outlive a file.
      databasesOpened += 1;
      await database.client`select setval(pg_get_serial_sequence('projects', 'id'), ${databasesOpened * 10_000})`;
      serveFrom(database);
      Object.assign(api, { sql: database.client, db: databaseOn(database.client) });
    });
    afterAll(() => database?.close());
    beforeEach(() => {
      api.project = randomUUID();
    });
    defineTests(api, kind);
  });
}

/**
 * For long tests of reading and assembly, whose SQL other tests run on both. They take three times as long on the
 * embedded database, which `EVERY_DATABASE=1` adds.
 */
export function onPostgres(defineTests) {
  onEachDatabase(defineTests, process.env.EVERY_DATABASE ? undefined : ["PostgreSQL"]);
}
