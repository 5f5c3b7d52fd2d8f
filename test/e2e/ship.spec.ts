import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mean } from "d3-array";
import { listen } from "../client/servers";
import { bucket } from "../support/limited";
import { spawnLegwork } from "../support/product";
import { audit } from "./audit";
import { expect, test } from "./fixtures";

const COMPLETION = {
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content: "Hello." } }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
};

/** Ten requests a second, and two at once. */
function startLimitedProvider() {
  const admits = bucket(600, 2);
  return listen((_, response) => {
    const isAdmitted = admits({ atMs: performance.now() });
    const body = isAdmitted ? COMPLETION : { error: { message: "Rate limit reached", code: "rate_limit_exceeded" } };
    response.writeHead(isAdmitted ? 200 : 429, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
}

test("record, search, adopt: the running program changes, and the view confirms the prediction", async ({
  page,
  project,
  request,
  baseURL,
}) => {
  test.setTimeout(180_000);
  const api = (path) => project.url(`/api/v1/${path}`);
  const ranUnder = async (version) =>
    (await (await request.get(api(`summary?tag.policy=batch@${version}`))).json()).dispatches;
  await request.put(api("policies/batch"), { data: { policy: { preset: "openai-6" } } });
  const [provider, cache] = [await startLimitedProvider(), mkdtempSync(join(tmpdir(), "legwork-cache-"))];
  const flags = ["--policy", "batch", "--url", baseURL, "--project", project.name];
  const env = { OPENAI_BASE_URL: `${provider.url}/v1`, XDG_CACHE_HOME: cache };
  const program = spawnLegwork(["run", ...flags, "--", process.execPath, "test/fixtures/batch-job.mjs"], env);
  const failuresByBatch = () => program.printed.stdout.trim().split("\n").map(Number);

  try {
    await expect.poll(() => ranUnder(1)).toBeGreaterThanOrEqual(5 * 24);
    expect(mean(failuresByBatch())).toBeGreaterThan(2);

    await project.open("/policies");
    await page.getByRole("link", { name: "Try another policy" }).click();
    await page.getByRole("button", { name: "Find a better policy" }).click();
    await page.getByRole("button", { name: "Take it into the editor" }).click({ timeout: 90_000 });
    await expect(page.getByRole("region", { name: "Results" }).getByRole("heading")).toContainText("down from");
    await page.getByRole("button", { name: "Adopt" }).click();
    await page.getByRole("button", { name: "Ship version 2" }).click();
    await expect(page.getByRole("region", { name: "Version 2" })).toContainText("There is too little traffic to tell.");

    await expect.poll(() => ranUnder(2), { timeout: 60_000 }).toBeGreaterThanOrEqual(4 * 24);
    expect(mean(failuresByBatch().slice(-2))).toBeLessThanOrEqual(1);
  } finally {
    program.child.kill();
    await program.exited;
    await provider.stop();
    rmSync(cache, { recursive: true });
  }

  await page.reload();
  const second = page.getByRole("region", { name: "Version 2" });
  await expect(second).toContainText("Yes. Fewer dispatches fail.");
  await expect(second).toContainText("That is as predicted");
  await expect(second.getByRole("table").getByRole("link")).toHaveText(String(await ranUnder(2)));
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await audit(page);

  await page.getByRole("button", { name: "Go back to version 1" }).click();
  await expect(page.getByRole("region", { name: "Version 3" })).toContainText("as version 1");
  expect(await (await request.get(api("policies/batch"))).json()).toMatchObject({
    version: 3,
    policy: { preset: "openai-6" },
  });
});
