import { execSync } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apiClient } from "../support/api";
import { spawnLegwork, startProduct } from "../support/product";
import { receipt } from "../support/samples";
import { freePort, remove, scratchDir } from "../support/scratch";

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

  it.each(["/", "/api/v1/summary"])("refuses %s to a foreign host and to a foreign page", async (path) => {
    const status = async (headers) =>
      (await once(get(product.url + path, { headers }), "response"))[0].resume().statusCode;
    expect(await status({})).toBe(200);
    expect(await status({ host: "rebound.example:4318" })).toBe(403);
    expect(await status({ origin: "https://elsewhere.example" })).toBe(403);
    expect(await status({ origin: "null" })).toBe(403);
    expect(await status({ "sec-fetch-site": "cross-site", "sec-fetch-dest": "image" })).toBe(403);
    expect(await status({ "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" })).toBe(200);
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

it.each([
  [["--host", "0.0.0.0"], {}, "set LEGWORK_ADMIN_PASSWORD to listen on 0.0.0.0"],
  [["--host", "0.0.0.0"], { LEGWORK_ADMIN_PASSWORD: "" }, "listens on loopback only"],
  [[], { LEGWORK_ADMIN_PASSWORD: "a password and a newline\n" }, "a header cannot carry"],
  [[], { DATABASE_READ_URL: "postgres://127.0.0.1/ledger" }, "set DATABASE_URL to its primary"],
  [[], { LEGWORK_LOG_LEVEL: "loud" }, "must be one of debug, info, warn, error"],
])("refuses to start with %j and %j", async (args, env, cause) => {
  expect(await refusal(["--port", "0", ...args], env)).toContain(cause);
});
