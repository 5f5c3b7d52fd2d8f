import { readFileSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { MOST_GUESSES } from "@/lib/server/access/password";
import { connectTo } from "@/lib/server/storage/open";
import { SCENARIOS, worldOf } from "../../../analysis/synthetic/scenarios";
import { logOf } from "../../../support/agents";
import { startReceiver } from "../../../support/alerts";
import { callHandler, onPostgres, serveFrom } from "../../../support/api";
import * as samples from "../../../support/samples";
import { freePort } from "../../../support/scratch";
import { component, document, faultsIn, OPERATIONS, operationFor, replyFaults, resolved } from "./contract";

const { linesOf, receipt, using } = samples;
const { schemas } = document.components;
const [RECEIPT, EVENT, PRICE] = [schemas.Receipt, schemas.Event, schemas.PriceInput].map(({ examples }) => examples[0]);
const RECORDS = document.paths["/api/v1/ingest"].post.requestBody.content["application/json"].schema;

const PASSWORD = "a password for the tests";
const RUNTIMES = [samples.MURMUR_TRACE, samples.VAKYARTHA_LEDGER, samples.RODER_EVENTS, samples.XENO_REQUESTS];
const TRAFFIC = runTraffic(worldOf(SCENARIOS.mixture, { seed: 5, dispatches: 400 }), { preset: "openai-6" }).receipts;
const GAPS = [
  { id: "bare", attempts: [{ settlement: "unknown" }] },
  { id: "empty", session_id: "gaps", attempts: [], outcome: "open" },
  using("unpriced", { output_tokens: 5 }, { session_id: "gaps", model: "no-such-model" }),
  using("cached", { input_tokens: 1, cache_creation_input_tokens: 9000, output_tokens: 1 }, { prefix_digest: "p" }),
  using(
    "unread",
    { prompt_tokens: 9, completion_tokens: 1, widgets: 2, speed: "odd" },
    { provider: "openai", model: "gpt-5" },
  ),
  receipt("cancelled", { attempts: [{ settlement: "cancelled", latency_ms: 0.5, reserved_usd: 0.1 }] }),
  receipt("odd", { attempts: [{ settlement: "perhaps" }] }),
  receipt("rejected", { attempts: [{}] }),
  { event: "spend_ceiling", session_id: "gaps", ceiling: 2.5 },
  { event: "deadline" },
];

const READS = [
  ...["summary", "dispatches?limit=1000", "dispatches?limit=1", "sessions", "events", "tags", "findings"],
  ...["breakdown?by=leg", "breakdown?by=status", "breakdown?by=tag.env", "series?bucket=day", "series?by=domain"],
  ...[
    "domains",
    "fallbacks",
    "retries",
    "spend",
    "facet?by=session",
    "facet?by=status",
    "spend/change?tag=a&before=b&after=",
    "prices",
    "projects",
    "ingest-errors",
    "export",
    "export?format=csv",
  ],
];

afterEach(() => vi.unstubAllEnvs());

onPostgres((api) => {
  const answered = new Set();

  /** Makes a call, and holds the reply to the document. */
  async function checked(status, method, path, body, headers) {
    return conforming(await api.call(method, path, body, headers), status, method, path);
  }

  function conforming(reply, status, method, path) {
    const operation = operationFor(method, path);
    expect([reply.status, ...replyFaults(operation, reply)], `${method} ${path}`).toEqual([status]);
    if (status < 300) answered.add(operation.operationId);
    return reply.body;
  }
  const get = (path) => checked(200, "GET", path);
  const post = (path, body, headers) => checked(200, "POST", path, body, headers);

  async function readEverything() {
    for (const path of READS) await get(path);
    await post("simulate", { policy: { max_retries: 0, breaker: {}, endurance: {} } });
    await checked(200, "GET", "simulate/progress");
    await post("simulate/search", { filter: { model: "no-such-model" }, runtime: "roder" });
  }

  // The test client reads bodies as text, and names a project in every call.
  async function backUpAndRestore() {
    const backup = await callHandler(new Request(`http://127.0.0.1/api/v1/backup?project=${api.project}`));
    const body = await backup.arrayBuffer();
    conforming({ status: backup.status, headers: backup.headers, body: "" }, 200, "GET", "backup");
    const request = new Request("http://127.0.0.1/api/v1/restore?replace=true", { method: "POST", body });
    const restored = await callHandler(request);
    const reply = { status: restored.status, headers: restored.headers, body: await restored.json() };
    conforming(reply, 200, "POST", "restore");
  }

  async function alertAndShip() {
    const receiver = await startReceiver(() => [500]);
    const budget = await post("alerts", { ...schemas.AlertInput.examples[0], notify: [{ url: receiver.url }] });
    const silence = { metric: "dispatches", below: 1e6, over: "1m" };
    await checked(200, "PATCH", `alerts/${budget.id}`, { when: silence });
    await post(`alerts/${budget.id}/test`).finally(receiver.stop);
    await post("alerts", schemas.AlertInput.examples[0]);
    await post("alerts/preview", { when: { ...silence, over: "1d" } });
    const prediction = await post("simulate", { filter: { session: "gaps" }, policy: {} });
    await checked(200, "PUT", "policies/p", { ...schemas.NamedPolicyInput.examples[0], prediction });
    await post("ingest", receipt("followed", { started_at: Date.now(), tags: { policy: "p@1" } }));
    for (const path of ["alerts", "alerts/history", "budgets", "/metrics"]) await get(path);
    for (const path of ["", "/p", "/p/versions", "/p/outcome"]) await get(`policies${path}`);
    for (const path of [`alerts/${budget.id}`, "policies/p"]) await checked(200, "DELETE", path);
  }

  async function administer() {
    await alertAndShip();
    const key = await post("keys", { scope: "read" });
    await get("keys");
    await checked(200, "DELETE", `keys/${key.id}`);
    await post("trial-session", { names: ["t"], taken: [], file: "result", first_digest: "0".repeat(32) });
    await post("rebuild");
    await backUpAndRestore();
    await checked(200, "DELETE", "sessions/gaps");
    await post("projects", { name: "made" });
    await checked(200, "PATCH", `projects/${api.project}`, { retention_days: 3650 });
    await checked(200, "DELETE", `projects/${api.project}`);
    vi.stubEnv("LEGWORK_ADMIN_PASSWORD", PASSWORD);
    await post("login", { password: PASSWORD });
    await checked(200, "DELETE", "login", undefined, { authorization: `Bearer ${PASSWORD}` });
  }

  it("answers every operation as the document says, with no other field", async () => {
    await readEverything();
    await post("ingest", GAPS);
    await readEverything();

    const { id } = await post("prices", {
      ...PRICE,
      cache_write: 4,
      tiers: [{ above_tokens: 10, input: 1, output: 2 }],
    });
    for (const body of [...RUNTIMES, TRAFFIC, RECEIPT, EVENT]) await post("ingest", body);
    await post("/v1/traces", readFileSync("test/fixtures/otlp/ai7.json.gz"));
    await post("/v1/traces", readFileSync("test/fixtures/otlp/ai6.pb.gz"), {
      "content-type": "application/x-protobuf",
    });
    await post("/v1/traces", { resourceSpans: [{ scopeSpans: [{ spans: [{ traceId: 7 }] }] }] });
    await post("/v1/logs", logOf(0, "codex.api_request", { "http.response.status_code": 500 }));
    await post("/v1/logs", logOf(0, "codex.api_request", { "http.response.status_code": 5 }));
    await post("/v1/metrics", { resourceMetrics: [] });
    await readEverything();

    for (const session of ["gaps", "session-1", samples.VAKYARTHA_SESSION]) await get(`sessions/${session}`);
    for (const dispatch of ["bare", "empty", "cached", "call-1"]) {
      await get(`dispatches/${dispatch}`);
      await post("simulate/dispatch", { id: dispatch, policy: {} });
    }
    await get("prices/in-force?provider=openai&model=gpt-5");
    await checked(200, "PUT", `prices/${id}`, { ...PRICE, input_audio: 40 });
    await get("prices/in-force?provider=acme&model=acme-4");
    const declaration = await post("declarations", schemas.DeclarationInput.examples[0]);
    await get("declarations");
    await checked(200, "DELETE", `declarations/${declaration.id}`);
    await checked(200, "PUT", "catalogue", [{ id: "acme", models: [] }]);
    await get("catalogue");
    await checked(200, "DELETE", "catalogue");
    await post("prices/reprice");
    await checked(200, "DELETE", `prices/${id}`);
    // With a dispatch in it, the demo project is not loaded again.
    await post("ingest?project=demo", RECEIPT);
    await post("demo");
    await get("/api/health");
    expect(await get("openapi.json")).toEqual(document);
    await administer();

    expect(OPERATIONS.map(({ operationId }) => operationId).filter((name) => !answered.has(name))).toEqual([]);
  });

  it("refuses as the document says", async () => {
    await checked(400, "GET", "summary?outcome=fine");
    await checked(400, "POST", "ingest", { attempts: [{}] });
    await checked(400, "POST", "ingest?colour=red", RECEIPT);
    await checked(400, "POST", "/v1/traces", "{");
    await checked(400, "POST", "simulate", { policy: { max_retries: -1 } });
    await checked(403, "GET", "summary", undefined, { origin: "https://example.com" });
    await checked(404, "GET", "dispatches/none");
    await checked(404, "GET", "sessions/none");
    await checked(404, "DELETE", "prices/none");
    await checked(404, "PUT", "prices/none", PRICE);
    await checked(404, "DELETE", "declarations/none");
    await checked(400, "PUT", "catalogue", {});
    await post("prices", PRICE);
    await checked(409, "POST", "prices?replace=false", PRICE);
    await checked(404, "POST", "simulate/dispatch", { id: "none", policy: {} });
    await checked(413, "POST", "prices", PRICE, { "content-length": String(2 ** 30) });
  });

  it("turns callers away as the document says", async () => {
    const { key } = await post("keys", { scope: "read" });
    await checked(409, "POST", "projects", { name: api.project });
    vi.stubEnv("LEGWORK_ADMIN_PASSWORD", PASSWORD);
    await checked(401, "GET", "summary");
    await checked(401, "POST", "/v1/traces", {});
    await checked(403, "POST", "ingest", RECEIPT, { authorization: `Bearer ${key}` });
    for (let guess = 0; guess < MOST_GUESSES; guess += 1) await checked(401, "POST", "login", { password: "wrong" });
    await checked(429, "POST", "login", { password: "wrong" });
  });

  it("says when to come back while there is no database", async ({ onTestFinished }) => {
    serveFrom(connectTo(`postgres://127.0.0.1:${await freePort()}/none`, "the URL"));
    onTestFinished(() => serveFrom({ client: api.sql }));
    await checked(503, "GET", "/api/health");
    await checked(503, "POST", "ingest", RECEIPT);
    await checked(503, "POST", "/v1/traces", {});
  });

  it("learns a what-if from the dispatch's own day unless it is given a filter", async () => {
    const failed = receipt("failed", { attempts: [{ settlement: "failed", status: 503, latency_ms: 100 }] });
    const answered = { started_at: "2026-08-19T09:00:00Z", attempts: [{ settlement: "ok", latency_ms: 777 }] };
    await post("ingest", [failed, ...Array.from({ length: 20 }, (_, index) => receipt(`earlier-${index}`, answered))]);
    const whatIf = (rest) => post("simulate/dispatch", { id: "failed", policy: { max_retries: 3 }, ...rest });
    const unfiltered = await whatIf({});
    expect(unfiltered).toEqual(await whatIf({ filter: { from: "2026-08-20T00:00:00Z", to: "2026-08-21T00:00:00Z" } }));
    expect(unfiltered).not.toEqual(await whatIf({ filter: {} }));
  });

  it("takes the document's examples", async () => {
    expect(await post("ingest", [RECEIPT, EVENT])).toMatchObject({ accepted: 2, warnings: [] });
    await post("prices", PRICE);
    await post("simulate", schemas.SimulateRequest.examples[0]);
    await post("simulate", { policy: schemas.PolicyInput.examples[0], filter: schemas.Filter.examples[0] });
    await post("simulate/search", schemas.SearchRequest.examples[0]);
    await post("simulate/dispatch", schemas.WhatIfRequest.examples[0]);
  });

  it("takes every query parameter that the document lists, with each of its words", async () => {
    const sampleOf = {
      from: "0",
      to: "2030-01-01T00:00:00Z",
      by: "leg",
      tz: "Asia/Kolkata",
      cursor: "",
      finding: "",
      status: "429",
    };
    const valuesOf = ({ name, schema }) => (schema.items ?? schema).enum ?? [sampleOf[name] ?? schema.default ?? "1"];
    const reads = OPERATIONS.filter(({ parameters }) => parameters.some(({ $ref }) => $ref?.endsWith("/filter_tags")));
    for (const { path, parameters } of reads) {
      const pairs = parameters.map(resolved).flatMap((parameter) => {
        if (parameter.name === "project") return [];
        if (parameter.name === "tags") return [["tag.env", "prod"]];
        const values = valuesOf(parameter);
        return (parameter.schema.type === "array" ? values : values.slice(-1)).map((value) => [parameter.name, value]);
      });
      await get(`${path}?${new URLSearchParams(pairs)}`);
    }
    expect(reads.length).toBeGreaterThan(10);
  });

  it("takes the fixtures' receipts, as does the schema, and exports records that fit it", async () => {
    const receipts = JSON.parse(samples.VAKYARTHA_RECEIPTS);
    expect(faultsIn(RECORDS, [...receipts, ...TRAFFIC])).toEqual([]);
    expect(await post("ingest", receipts)).toMatchObject({ accepted: receipts.length });

    for (const body of [...RUNTIMES, GAPS]) await post("ingest", body);
    const exported = linesOf(await get("export")).map((line) => JSON.parse(line));
    expect(faultsIn(RECORDS, exported)).toEqual([]);
  });

  it.each([
    ["ingest", "Receipt", { attempts: [{}] }],
    ["ingest", "Receipt", { attempts: [{ settlement: "ok", usage: { input_tokens: -1 } }] }],
    ["ingest", "Receipt", { attempts: [{ settlement: "ok", cost_usd: "$1" }] }],
    ["ingest", "Receipt", { attempts: [], started_at: "2026-08-20T09:00:00" }],
    ["ingest", "Event", { event: "limit", current: "many" }],
    ["prices", "PriceInput", { model: "m", input: 1 }],
    ["prices", "PriceInput", { model: "m", input: 1, output: 1, cached: 1 }],
    ["simulate", "SimulateRequest", {}],
    ["simulate", "SimulateRequest", { policy: {}, filter: { colour: "red" } }],
    ["simulate", "SimulateRequest", { policy: {}, filter: { outcome: ["ok", "fine"] } }],
  ])("refuses at /%s what is no %s: %j", async (path, name, body) => {
    expect(faultsIn(component(name), body)).not.toEqual([]);
    await checked(400, "POST", path, body);
  });
});
