import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, it } from "vitest";
import { apiClient } from "../../support/api";
import { EVERYTHING_QUERY, everyKindOfLine } from "../../support/everything";
import { runLegwork, spawnLegwork, startProduct } from "../../support/product";
import { receipt } from "../../support/samples";
import { remove, scratchDir } from "../../support/scratch";
import { newDatabase } from "../../support/shared-postgres";

const PASSWORD = "correct horse battery";
const AWKWARD = {
  id: 'quote " back\\slash \u2028 line\nend 😀',
  cost: "999999999999.000000000001",
  latency: 0.1 + 0.2,
};

const dir = scratchDir();
const file = (name) => join(dir, name);
const lines = everyKindOfLine();
let embedded;
let real;
let keys;

const owner = ({ url }, project) => apiClient({ url, key: PASSWORD, project });
const legwork = ({ url }, ...args) => runLegwork([...args, "--url", url], { LEGWORK_KEY: PASSWORD });
const restore = (product, body, query = "") => owner(product, null).call("POST", `restore${query}`, body);

async function everything(product) {
  const paths = ["summary", "breakdown?by=leg", "export", "export?format=csv", "prices", "ingest-errors"];
  const ofProject = (name) => Promise.all(paths.map((path) => owner(product, name).get(path)));
  const { rows } = await owner(product, null).get("projects");
  return [
    // A restore holds the retention, which the original does not.
    rows.map((row) => ({ ...row, retention_held_until: null })),
    await owner(product, "shop").dispatches(),
    ...(await Promise.all(rows.map(({ name }) => ofProject(name)))),
  ];
}

beforeAll(async () => {
  const env = { LEGWORK_ADMIN_PASSWORD: PASSWORD };
  [embedded, real] = await Promise.all([
    startProduct({ env }),
    startProduct({ env: { ...env, DATABASE_URL: await newDatabase() } }),
  ]);

  const shop = owner(embedded, "shop");
  await shop.ingest([...lines, "{broken"].join("\n"), EVERYTHING_QUERY);
  const attempts = [{ settlement: "ok", cost_usd: AWKWARD.cost, latency_ms: AWKWARD.latency }];
  await shop.ingest(receipt(AWKWARD.id, { attempts, tags: { [AWKWARD.id]: AWKWARD.id } }));
  await shop.post("prices", {
    model: "gpt-5",
    input: "0.000001",
    output: 3,
    tiers: [{ above_tokens: 9, input: 1, output: 2 }],
  });
  await shop.ok("PATCH", "projects/shop", { retention_days: 3650, tag_attributes: ["customer.id"] });
  keys = await Promise.all(["read", "ingest", "read"].map((scope) => shop.post("keys", { scope })));
  await shop.ok("DELETE", `keys/${keys[2].id}`);
  await owner(embedded, "größer").ingest(Array.from({ length: 2500 }, (_, n) => receipt(`${n}`)));

  expect(await legwork(embedded, "backup", file("first.gz"))).toMatchObject({ code: 0 });
});
afterAll(async () => {
  await Promise.all([embedded.stop(), real.stop()]);
  remove(dir);
});

it("restores nothing from a backup that is cut short, altered, newer or no backup", async () => {
  const bytes = readFileSync(file("first.gz"));
  const text = gunzipSync(bytes).toString();
  const without = (pattern) => gzipSync(text.replace(pattern, ""));
  const cases = [
    [bytes.subarray(0, -9), "unexpected end of file"],
    [without(/\{"end".*\n/), "it has no end"],
    [without(/\{"table":"events".*\n/), "rows are missing"],
    [text.replace('"dispatch_id": "', '"dispatch_id": "no such '), "violates foreign key"],
    [text.replace('"table":"keys"', '"table":"logins"'), "unknown table"],
    [text.replace(/"schema":\d+/, '"schema":99'), "A newer Legwork wrote this backup"],
    [JSON.stringify(receipt("a")), "not a Legwork backup"],
    ["", "not a Legwork backup"],
  ];
  for (const [body, cause] of cases) {
    expect(await restore(real, body)).toMatchObject({ status: 400, body: { detail: expect.stringContaining(cause) } });
  }
  expect(await owner(real, null).get("projects")).toEqual({ rows: [] });
});

it("moves everything from the embedded database to PostgreSQL, where keys and ids still hold", async () => {
  expect(statSync(file("first.gz")).mode & 0o077).toBe(0);
  const restored = await legwork(real, "restore", file("first.gz"));
  expect(restored.stdout).toMatch(/^größer +2,500( +0){5}$/m);
  expect(restored.stdout).toMatch(new RegExp(`^${keys[1].id} +shop .* ingest +${keys[1].last_four} +works$`, "m"));
  expect(restored.stdout).toMatch(new RegExp(`^${keys[2].id} .* stays revoked$`, "m"));
  expect(restored.stdout).toContain("shop keeps data for 3,650 days, but nothing is deleted for the next 7 days.");
  expect(await everything(real)).toEqual(await everything(embedded));

  const [reader, writer, revoked] = keys.map(({ key }) => apiClient({ url: real.url, key, project: null }));
  const { attempts } = await reader.get(`dispatches/${encodeURIComponent(AWKWARD.id)}`);
  expect(attempts).toMatchObject([{ cost_usd: AWKWARD.cost, latency_ms: AWKWARD.latency }]);
  expect(await writer.ingest(lines.join("\n"), EVERYTHING_QUERY)).toMatchObject({ accepted: 0, rejected: 0 });
  expect((await revoked.call("GET", "summary")).status).toBe(401);
  expect((await legwork(real, "rebuild", "--project", "shop")).stdout).toMatch(
    /again: [1-9]\d+\. Dispatches changed: 0\./,
  );
});

it("moves it back, over projects that hold data only when told to", async () => {
  await owner(real, "shop").ingest(receipt("added"));
  await legwork(real, "backup", file("second.gz"));
  const before = await everything(embedded);
  const refused = await legwork(embedded, "restore", file("second.gz"));
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("restore with --replace")]);
  expect(await everything(embedded)).toEqual(before);

  expect(await legwork(embedded, "restore", file("second.gz"), "--replace")).toMatchObject({ code: 0 });
  expect(await everything(embedded)).toEqual(await everything(real));
  const reader = apiClient({ url: embedded.url, key: keys[0].key, project: null });
  expect(await reader.get("dispatches/added")).toMatchObject({ id: "added" });
});

it("says what replacing one project discards before it does, from a file or from a pipe", async () => {
  await owner(embedded, "shop").ingest([receipt("newer 1"), receipt("newer 2")]);
  await owner(embedded, "größer").ingest(receipt("newer"));
  const figures = "Replacing shop discards 2 dispatches, added or changed since the backup.\n";
  const isStored = async (project, id) =>
    (await owner(embedded, project).call("GET", `dispatches/${id}`)).status === 200;

  const planned = await legwork(embedded, "restore", file("second.gz"), "--project", "shop", "--replace", "--dry-run");
  expect(planned.stdout).toMatch(/^would restore /);
  expect([planned.stdout.endsWith(figures), await isStored("shop", "newer 1")]).toEqual([true, true]);

  const args = ["restore", "-", "--project", "shop", "--replace", "--url", embedded.url];
  const piped = spawnLegwork(args, { LEGWORK_KEY: PASSWORD });
  piped.child.stdin.end(readFileSync(file("second.gz")));
  expect([await piped.exited, piped.output().slice(0, figures.length + 8)]).toEqual([0, `${figures}restored`]);
  expect([await isStored("shop", "newer 1"), await isStored("größer", "newer")]).toEqual([false, true]);
});

it("backs up one project alone, and keeps an older file when a backup fails", async () => {
  await legwork(real, "backup", file("one.gz"), "--project", "größer");
  const { body } = await restore(embedded, readFileSync(file("one.gz")), "?replace=true");
  expect(body.rows.map(({ name }) => name)).toEqual(["größer"]);

  writeFileSync(file("kept"), "older");
  expect(await legwork(real, "backup", file("kept"), "--project", "typo")).toMatchObject({ code: 1 });
  expect(readFileSync(file("kept"), "utf8")).toBe("older");
});
