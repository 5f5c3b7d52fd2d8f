import { execFileSync, execSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apiClient } from "../support/api";
import { startPostgres } from "../support/postgres";
import { spawnLegwork, startProduct } from "../support/product";
import { receipt } from "../support/samples";
import { emptyDataDir, freePort, remove, scratchDir } from "../support/scratch";

async function refusal(args, env = {}) {
  const run = spawnLegwork(["serve", ...args], env);
  expect(await run.exited).toBe(1);
  return run.output().trim();
}

describe("a first start", () => {
  let product;
  beforeAll(async () => {
    product = await startProduct({ dataDir: scratchDir() });
  });
  afterAll(async () => {
    await product.stop();
    remove(product.dataDir);
  });

  it("says that it will take a while, and prints a curl that works", async () => {
    expect(product.output()).toContain("the first time only");
    const [curl] = product.output().match(/curl .*/);
    expect(JSON.parse(execSync(`${curl} --silent --noproxy '*'`))).toMatchObject({
      accepted: 1,
      errors: [],
      warnings: [],
    });
    const api = apiClient({ url: product.url, project: "default" });
    expect(await api.summary()).toMatchObject({ rescued: 1, spend: { known_usd: "0.0045" } });
  });

  it("finds a dispatch by an id that needs escaping, and answers an unknown route with a problem", async () => {
    const [api, id] = [apiClient({ url: product.url }), "runs/7?x=%41 é"];
    await api.ingest(receipt(id));
    expect((await api.get(`dispatches/${encodeURIComponent(id)}`)).id).toBe(id);
    expect(await api.call("GET", "sumary")).toMatchObject({ status: 404, body: { title: "Not Found" } });
  });

  it("names a taken port in one sentence", async () => {
    const { port } = new URL(product.url);
    expect(await refusal(["--port", port])).toBe(
      `Port ${port} on 127.0.0.1 is already in use; choose another with --port.`,
    );
  });

  it("names a locked directory in one sentence", async () => {
    expect(await refusal(["--port", "0"], { LEGWORK_DATA: product.dataDir })).toBe(
      `The data directory ${product.dataDir} is locked by another Legwork; stop that one, or choose another with --data.`,
    );
  });
});

it("names an unreachable database in one sentence, without its password", async () => {
  const port = await freePort();
  expect(await refusal(["--port", "0"], { DATABASE_URL: `postgres://me:hunter2@127.0.0.1:${port}/ledger` })).toBe(
    `Cannot use PostgreSQL at 127.0.0.1:${port}/ledger (connect ECONNREFUSED 127.0.0.1:${port}); ` +
      "check DATABASE_URL and that the server is running.",
  );
});

it("will not listen beyond loopback, or pretend to take a password", async () => {
  expect(await refusal(["--host", "0.0.0.0"])).toContain("listens on loopback only");
  expect(await refusal([], { LEGWORK_ADMIN_PASSWORD: "secret" })).toContain("has no login");
});

/** Posts until the product dies, and returns the ids that were acknowledged. */
async function ingestUntilKilled(product, round) {
  const api = apiClient({ url: product.url, project: "default" });
  const acknowledged = [];
  async function client(name) {
    for (let batch = 0; batch < 100; batch += 1) {
      const ids = Array.from({ length: 5 }, (_, index) => `${round}-${name}-${batch}-${index}`);
      await api.ingest(ids.map((id) => receipt(id)));
      acknowledged.push(...ids);
      if (acknowledged.length === 50) await product.crash();
    }
  }
  await Promise.allSettled(["a", "b", "c"].map(client));
  return acknowledged;
}

it("keeps every acknowledged receipt through kill -9, and takes over the stale lock", async ({ onTestFinished }) => {
  const dataDir = await emptyDataDir();
  const acknowledged = [];
  for (const round of [1, 2]) acknowledged.push(...(await ingestUntilKilled(await startProduct({ dataDir }), round)));

  const product = await startProduct({ dataDir });
  onTestFinished(() => product.stop().then(() => remove(dataDir)));
  const stored = await apiClient({ url: product.url, project: "default" }).dispatches();
  expect(acknowledged.length).toBeGreaterThanOrEqual(100);
  expect(stored.map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
  expect(stored.filter(({ attempts }) => attempts.length !== 1)).toEqual([]);
});

async function expectOutageThenRecovery(product, { halt, resume }) {
  const api = apiClient({ url: product.url });
  const health = async () => (await fetch(`${product.url}/api/health`)).status;
  await api.ingest(receipt("before"));

  // The database goes away in the middle of these.
  const batch = (n) => Array.from({ length: 300 }, (_, index) => receipt(`during-${n}-${index}`));
  const inFlight = [1, 2, 3, 4].map((n) => api.call("POST", "ingest", batch(n)));
  await Promise.race(inFlight);
  await halt();
  const refused = await api.call("POST", "ingest", receipt("away"));
  expect([refused.status, refused.headers.get("retry-after"), await health()]).toEqual([503, "2", 503]);
  const statuses = (await Promise.all(inFlight)).map(({ status }) => status);
  expect(statuses.filter((status) => status !== 200 && status !== 503)).toEqual([]);

  await resume();
  await expect.poll(health, { timeout: 40_000 }).toBe(200);
  expect(await api.ingest([receipt("before"), receipt("away")])).toMatchObject({ accepted: 1, duplicates: 1 });
  for (const [index, status] of statuses.entries()) {
    const { accepted } = await api.ingest(batch(index + 1));
    expect(status === 200 ? [0] : [0, 300]).toContain(accepted);
  }
}

it("answers 503 while PostgreSQL is stopped, and recovers", async ({ onTestFinished }) => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const product = await startProduct({ env: { DATABASE_URL: server.url } });
  onTestFinished(product.stop);
  await expectOutageThenRecovery(product, { halt: server.halt, resume: server.start });
});

it("answers 503 when the embedded database dies, and starts it again", async ({ onTestFinished }) => {
  const product = await startProduct();
  onTestFinished(product.stop);
  const databasePid = Number(execFileSync("pgrep", ["-P", String(product.child.pid), "-f", "postgres.child"]));
  await expectOutageThenRecovery(product, {
    halt: () => process.kill(databasePid, "SIGKILL"),
    resume: () => undefined,
  });
});
