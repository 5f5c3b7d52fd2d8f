import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apiClient } from "../../support/api";
import { receipt } from "../../support/samples";
import { startOnPostgres } from "../../support/shared-postgres";
import { everyPage, everyRoute } from "../../support/site-map";

const PASSWORD = "correct horse battery";
/** In every name that the guarded project holds, and in nothing that a caller sends. */
const MARK = "classified";

// Who may call what, written out apart from the routes' own declarations. A route that is on no list must refuse.
const OPEN = ["GET /api/health", "POST /api/v1/login"];
const INGEST = [
  "POST /api/v1/ingest",
  "POST /v1/traces",
  "POST /v1/logs",
  "POST /v1/metrics",
  "POST /api/v1/trial-session",
];
const OWNER = ["POST /api/v1/projects", "POST /api/v1/demo", "GET /api/v1/backup", "POST /api/v1/restore"];
const ANY_KEY = "GET /api/v1/policies/[name]";
const LOG_OUT = "DELETE /api/v1/login";
const isRead = (name) =>
  /^(GET|POST \/api\/v1\/(simulate|alerts\/preview))/.test(name) && ![...OWNER, "GET /api/v1/keys"].includes(name);

let product;
let routes;
let ids;
let before;
const keys = {};
/** The headers of a browser that has logged in with each key, and with the password. */
const logins = {};

function logIn(password) {
  return fetch(`${product.url}/api/v1/login`, { method: "POST", body: JSON.stringify({ password }) });
}

async function loginWith(password) {
  return { cookie: (await logIn(password)).headers.get("set-cookie").split(";")[0] };
}

const owner = (project) => apiClient({ url: product.url, key: PASSWORD, project });

async function everythingInTheProject() {
  const headers = { authorization: `Bearer ${PASSWORD}` };
  const response = await fetch(`${product.url}/api/v1/backup?project=guarded`, { headers });
  const [, ...lines] = gunzipSync(await response.arrayBuffer())
    .toString()
    .split("\n");
  return lines.map((line) =>
    line
      .replace(/"last_used_at": [^,}]+/g, "")
      .split(/(?<=\}),(?=\{)|\[|\]/)
      .sort(),
  );
}

beforeAll(async () => {
  product = await startOnPostgres({ LEGWORK_ADMIN_PASSWORD: PASSWORD });
  const guarded = owner("guarded");
  const names = { session_id: "s", provider: MARK, model: MARK, purpose: MARK, tags: { [MARK]: MARK } };
  await guarded.ingest([
    receipt("d", names),
    { event: "deadline", session_id: "s", message: MARK },
    { attempts: MARK },
  ]);
  const price = await guarded.post("prices", { model: MARK, input: 1, output: 1 });
  for (const scope of ["ingest", "read", "admin"]) keys[scope] = await guarded.post("keys", { scope, name: MARK });
  keys.revoked = await guarded.post("keys", { scope: "admin" });
  keys.foreign = await owner("other").post("keys", { scope: "admin" });
  for (const name of ["read", "admin", "revoked", "foreign"]) logins[name] = await loginWith(keys[name].key);
  logins.owner = await loginWith(PASSWORD);
  await guarded.ok("DELETE", `keys/${keys.revoked.id}`);
  const alert = await guarded.post("alerts", { name: MARK, when: { finding: "outage" }, paused: true });
  await guarded.ok("PUT", "policies/p", { policy: { ladder: [{ provider: MARK, model: MARK }] } });

  ids = { dispatches: "d", sessions: "s", prices: price.id, keys: keys.read.id, projects: "guarded" };
  Object.assign(ids, { alerts: alert.id, policies: "p" });
  routes = (await everyRoute()).map((route) => ({ ...route, name: `${route.method} ${route.path}` }));
  routes = routes.filter(({ name, path }) => ![...OPEN, LOG_OUT].includes(name) && !path.includes("[..."));
  before = await everythingInTheProject();
});
afterAll(() => product.stop());

function filledIn(path) {
  return path.replace(/(\w+)\/\[\w+\]/, (_, subject) => `${subject}/${ids[subject]}`);
}

function bodyFor(path) {
  if (path.includes("alerts")) return JSON.stringify({ when: { finding: "no_jitter" } });
  if (path.includes("policies")) return JSON.stringify({ policy: {} });
  if (path.includes("simulate")) return JSON.stringify({ policy: {}, ...(path.endsWith("dispatch") && { id: "d" }) });
  return JSON.stringify(path.includes("projects") ? { retention_days: 1 } : receipt("intruder"));
}

/** Calls each route with a key or a login's headers, and gives the statuses by name, and the names of those that showed anything of the project. */
async function walk(key, chosen, query = "?project=guarded") {
  const [statuses, leaks] = [{}, []];
  for (const { name, method, path } of chosen) {
    const required = { breakdown: "by=leg", facet: "by=session", "in-force": "model=acme-4" }[path.split("/").at(-1)];
    const options = required ? `${query ? "&" : "?"}${required}` : "";
    const headers = typeof key === "string" ? { authorization: `Bearer ${key}` } : { ...key };
    const body = method === "GET" ? undefined : bodyFor(path);
    const response = await fetch(product.url + filledIn(path) + query + options, { method, headers, body });
    statuses[name] = response.status;
    if ((await response.text()).includes(MARK)) leaks.push(name);
  }
  return { statuses, leaks };
}

async function expectNothing(key, chosen, status) {
  const statuses = Object.fromEntries(chosen.map(({ name }) => [name, status]));
  expect(await walk(key, chosen)).toEqual({ statuses, leaks: [] });
  expect(await everythingInTheProject()).toEqual(before);
}

/** Each way of presenting a key. */
const WAYS = { "a key": (name) => keys[name].key, "a login by a key": (name) => logins[name] };

it.each([
  ["its own read key", () => keys.read.key],
  ["a login by that key", () => logins.read],
  ["a login by its admin key", () => logins.admin],
  ["a login by the password", () => logins.owner],
])("shows the project to %s, so the walk would see a leak", async (who, caller) => {
  const reads = routes.filter(({ name }) => isRead(name) && !name.endsWith("search"));
  const { statuses, leaks } = await walk(caller(), reads, who.endsWith("password") ? undefined : "");
  expect(new Set(Object.values(statuses))).toEqual(new Set([200]));
  const showing = ["/api/v1/export", "/api/v1/sessions/[id]", "/api/v1/alerts", "/api/v1/policies", "/metrics"];
  expect(leaks).toEqual(expect.arrayContaining(showing.map((path) => `GET ${path}`)));
});

it("gives nothing without a key", () => expectNothing(null, routes, 401));

it("gives nothing to a made-up key", () => expectNothing("made-up", routes, 401));

it("gives an ingest key a policy by name, nothing else to read, and no login", async () => {
  const others = routes.filter(({ name }) => ![...INGEST, ANY_KEY].includes(name));
  await expectNothing(keys.ingest.key, others, 403);
  const policy = routes.filter(({ name }) => name === ANY_KEY);
  expect((await walk(keys.ingest.key, policy)).statuses).toEqual({ [ANY_KEY]: 200 });
  const refused = await Promise.all([keys.ingest.key, keys.revoked.key].map(logIn));
  expect(refused.map(({ status, headers }) => [status, headers.has("set-cookie")])).toEqual([
    [403, false],
    [401, false],
  ]);
});

describe.each(Object.entries(WAYS))("%s", (_, presented) => {
  it("gets nothing once it is revoked", () => expectNothing(presented("revoked"), routes, 401));

  it.each([
    ["read", isRead],
    ["admin", (name) => !OWNER.includes(name)],
  ])("with the scope %s gets nothing beyond it", (scope, isAllowed) =>
    expectNothing(
      presented(scope),
      routes.filter(({ name }) => !isAllowed(name)),
      403,
    ),
  );

  it("of another project is refused when it names this one", () => expectNothing(presented("foreign"), routes, 403));
});

it.each(Object.entries(WAYS))("keeps %s to its own project, whatever ids it gives", async (_, presented) => {
  expect((await walk(presented("foreign"), routes, "")).leaks).toEqual([]);
  expect(await everythingInTheProject()).toEqual(before);
  const { rows } = await apiClient({ url: product.url, key: keys.foreign.key, project: null }).get("projects");
  expect(rows.map(({ name }) => name)).toEqual(["other"]);
});

it("lets an admin key's login change its project, and any login end itself", async () => {
  const call = async (headers, method, path) =>
    (await fetch(product.url + path, { method, headers, redirect: "manual" })).status;
  expect(await call(logins.admin, "POST", `/api/v1/alerts/${ids.alerts}/test`)).toBe(200);
  const login = await loginWith(` ${keys.read.key}\n`);
  const statuses = [];
  for (const request of [
    ["GET", "/alerts"],
    ["DELETE", "/api/v1/login"],
    ["GET", "/alerts"],
  ])
    statuses.push(await call(login, ...request));
  expect([...statuses, await call(logins.revoked, "GET", "/alerts")]).toEqual([200, 200, 307, 307]);
});

it("sends every page to the login, whatever key comes with it", async () => {
  const pages = everyPage().filter((path) => path !== "/login");
  expect(pages).toEqual(expect.arrayContaining(["/", "/settings", "/dispatches/[id]"]));
  for (const path of [...pages.map(filledIn), "/no-such-page", "/_next/image"]) {
    for (const key of [null, ...Object.values(keys)]) {
      // `rsc` asks for the payload that a link within the app would load.
      const headers = key ? { authorization: `Bearer ${key.key}`, rsc: "1" } : {};
      const response = await fetch(`${product.url + path}?project=guarded`, { headers, redirect: "manual" });
      const location = `/login?next=${encodeURIComponent(`${path}?project=guarded`)}`;
      expect([response.status, response.headers.get("location"), await response.text()]).toEqual([307, location, ""]);
    }
  }
});

it("leaves the health check open, and answers an unknown route with nothing but a 404", async () => {
  expect((await fetch(`${product.url}/api/health`)).status).toBe(200);
  expect((await fetch(`${product.url}/api/v2/summary`)).status).toBe(404);
});

it.each([
  ["GET", "/api", 404],
  ["GET", "/v1/profiles", 404],
  ["POST", "/api/v1/summary/more", 404],
  ["GET", "/v1/traces", 405],
  ["OPTIONS", "/api/v1/ingest", 405],
  ["DELETE", "/api/v1/summary/", 405],
])("answers %s %s with a problem in JSON, and no page or login", async (method, path, status) => {
  const response = await fetch(product.url + path, { method, redirect: "manual" });
  expect(response.headers.get("content-type")).toBe("application/problem+json");
  expect([response.status, (await response.json()).status, response.headers.has("allow")]).toEqual([
    status,
    status,
    status === 405,
  ]);
});
