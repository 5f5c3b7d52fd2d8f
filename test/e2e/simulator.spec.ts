import { expect, fact, goTo, test } from "./fixtures";
import { OUTAGES } from "./outage";

const AS_RECORDED = "50 of 300 dispatches would have failed, the same as recorded.";
const verdict = (page) => page.getByRole("region", { name: "Results" }).getByRole("heading");

test.beforeEach(async ({ page, project }) => {
  await project.send(OUTAGES);
  await project.open("/simulator");
  await expect(verdict(page)).toHaveText(AS_RECORDED);
});

test("policies compare side by side, and the link brings them back", async ({ page }) => {
  await expect(fact(page, "modelled")).toHaveText("0 attempts");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByLabel("Max retries").fill("6");
  await expect(verdict(page)).toContainText("down from 50");
  await expect(fact(page, "modelled")).not.toHaveText("0 attempts");

  await page.reload();
  await expect(page.getByLabel("Max retries")).toHaveValue("6");
  await expect(page.getByRole("columnheader", { name: /^Policy [AB]$/ })).toContainText(["Policy A", "Policy B"]);
  await page.getByRole("button", { name: "Edit policy A" }).click();
  await expect(verdict(page)).toHaveText(AS_RECORDED);
});

test("three policies fit side by side at 1280 px", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  for (const retries of ["6", "8"]) {
    await page.getByRole("button", { name: "Compare" }).click();
    await page.getByLabel("Max retries").fill(retries);
    await expect(verdict(page)).toContainText("down from 50");
  }
  const table = page.getByRole("region", { name: "Recorded against simulated" });
  await expect(table.getByRole("columnheader", { name: "Policy C" })).toBeVisible();
  expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
});

test("a slow search shows its progress, and can be cancelled and tried again", async ({ page }) => {
  await page.route("**/simulate/search?*", () => {}, { times: 1 });
  await page.route("**/simulate/progress?*", (route) =>
    route.fulfill({ json: { stage: "searching", done: 12, total: null } }),
  );
  await page.getByRole("main").getByRole("button", { name: "Search" }).click();
  await expect(page.getByText("Tried 12 policies…")).toBeVisible();
  const aborted = page.waitForEvent("requestfailed", (request) => request.url().includes("/simulate/search"));
  await page.getByRole("button", { name: "Cancel" }).click();
  await aborted;
  await page.getByRole("alert").filter({ hasText: "It was cancelled." }).getByRole("button", { name: "Retry" }).click();
  await expect(page.getByRole("region", { name: "The frontier" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Cancel" })).toBeHidden();
});

test("policies are tried on one reading while dispatches arrive, until it is read again", async ({ page, project }) => {
  await project.send([{ ...OUTAGES[10], id: "late" }]);
  await page.getByLabel("Max retries").fill("6");
  await expect(verdict(page)).toContainText("of 300 dispatches would have failed, down from 50");
  await page.getByRole("button", { name: "Read it again" }).click();
  await expect(verdict(page)).toContainText("of 301 dispatches");
  await expect(page.getByRole("button", { name: "Read it again" })).toBeHidden();
});

test("the JSON and the controls follow each other, and a bad key is named", async ({ page }) => {
  const json = page.getByLabel("Policy JSON");
  await json.fill('{ "backoff": { "factor": 0 } }');
  await expect(json).toHaveAccessibleDescription(/^backoff\.factor: /);

  await json.fill('{ "backoff": { "initial_ms": 2500 } }');
  await expect(page.getByLabel("First wait")).toHaveValue("2.5");
  await page.getByLabel("Max retries").fill("-1");
  await expect(page.getByLabel("Max retries")).toHaveAccessibleDescription("Enter a whole number of at least 0.");
  await page.getByLabel("Max retries").fill("3");
  await expect(json).toHaveValue(/"max_retries": 3/);
});

test("search finds a better policy, and a click takes it into the editor", async ({ page }) => {
  await page.getByLabel("p95 at most").fill("60");
  await expect(page.getByLabel("p99 at most")).toHaveValue("3");
  await page.getByLabel("p99 at most").fill("60");
  await page.getByLabel("Spend up at most").fill("");
  await page.getByRole("main").getByRole("button", { name: "Search" }).click();
  await page.getByRole("button", { name: "Take it into the editor" }).click();
  await expect(verdict(page)).toContainText("down from 50");
});

test("an invalid number stays where it was typed, and no search is made with it", async ({ page }) => {
  const limit = page.getByLabel("p99 at most");
  await limit.fill("soon");
  await page.getByRole("main").getByRole("button", { name: "Search" }).click();
  await expect(limit).toHaveValue("soon");
  await expect(limit).toHaveAccessibleDescription("s Enter a number of at least 0.001.");
  await expect(limit).toBeFocused();
  expect(page.url()).not.toContain("search=");

  await page.getByLabel("Max retries").fill("2.5");
  await page.getByLabel("First wait").focus();
  await expect(page.getByLabel("Max retries")).toHaveAccessibleDescription("Enter a whole number of at least 0.");
  await page.getByLabel("Preset").selectOption("xeno");
  await expect(page.getByLabel("Max retries")).toHaveValue("4");
});

test("a link fixes its window, and leaving the screen keeps the edit", async ({ page, context }) => {
  const WINDOW = { from: "2024-08-20T09:00:00.000Z", to: "2024-08-20T09:10:00.000Z" };
  const queryOf = (url) => Object.fromEntries(new URL(url).searchParams);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy link" }).click();
  expect(queryOf(await page.evaluate(() => navigator.clipboard.readText()))).toMatchObject(WINDOW);

  await page.getByLabel("Max retries").fill("5");
  await expect.poll(() => queryOf(page.url())).toMatchObject(WINDOW);
  await goTo(page, "Legs");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Legs");
  await goTo(page, "Simulator");
  await expect(page.getByLabel("Max retries")).toHaveValue("5");
});

test("the configuration follows the editor, and names what a runtime cannot express", async ({ page }) => {
  const panel = page.getByRole("region", { name: "Configuration" });
  await page.getByLabel("Max retries").fill("5");
  await expect(panel).toContainText("max_retries: 5");
  await panel.getByLabel("Runtime").selectOption("openai-python");
  await expect(panel.locator("pre")).toHaveText("OpenAI(max_retries=5)");
  await expect(panel.getByRole("status")).toContainText("openai-python cannot express this policy's backoff, ");
  await panel.getByRole("button", { name: "Simulate what it would run" }).click();
  await expect(page.getByLabel("First wait")).toHaveValue("0.5");
  await expect(panel.getByRole("status")).toBeHidden();
});
