import { ok, receipts, refused } from "../analysis/findings/traffic";
import { expect, listRows, test } from "./fixtures";

const PRICED = { provider: "openai", model: "gpt-5" };

test("a healthy project has no findings", async ({ page, project }) => {
  await project.send(receipts(3, { ...PRICED, attempts: [ok()] }));
  await project.open("/findings");
  await expect(page.getByText("None of these shows in 3 dispatches.")).toBeVisible();
});

test("a rule with many findings shows 20, and says how many it does not", async ({ page, project }) => {
  await project.send(receipts(50, (index) => ({ model: `m${index}`, attempts: [ok()] })));
  await project.open("/findings");
  await expect(page.getByText("50 findings in 50 dispatches.")).toBeVisible();
  await expect(page.getByText("Not shown: 30 more of “Unpriced model”.")).toBeVisible();
  await expect(page.getByRole("list", { name: "Findings" }).locator("> li")).toHaveCount(20);
});

test("the keyboard alone goes from a finding to its evidence", async ({ page, project }) => {
  const early = refused(429, { retry_after_ms: 30_000, delay_ms: 2000 });
  await project.send(receipts(5, (index) => ({ ...PRICED, attempts: index % 3 === 0 ? [early, ok()] : [ok()] })));
  await project.open("/findings");
  await expect(page.getByText("2 dispatches retried openai/gpt-5 sooner than its Retry-After asked")).toBeVisible();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(listRows(page)).toHaveCount(2);
});

test("a finding about a missing rate opens the price with the rates it has", async ({ page, project, request }) => {
  await request.post(project.url("/api/v1/prices"), { data: { model: "acme-4", input: 2, output: 8 } });
  const usage = { input_tokens: 10, output_tokens: 10, cache_read_input_tokens: 10 };
  await project.send(receipts(1, { attempts: [{ settlement: "ok", usage }] }));
  await project.open("/findings");
  await page.getByRole("button", { name: "Set a price" }).click();
  await expect(page.getByRole("dialog").getByLabel("Output")).toHaveValue("8");
});

test("setting the price that a finding asks for ends it", async ({ page, project }) => {
  await project.send(receipts(1, { attempts: [ok()] }));
  await project.open("/findings");
  await page.getByRole("button", { name: "Set a price" }).click();
  await expect(page.getByLabel("Model", { exact: true })).toHaveValue("acme-4");
  await page.getByLabel("Input").fill("3");
  await page.getByLabel("Output").fill("15");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No findings")).toBeVisible();
});

test("a slow search says so, and can be cancelled and made again", async ({ page, project }) => {
  await project.send(receipts(1, { ...PRICED, attempts: [ok()] }));
  await page.route("**/api/v1/findings?*", () => undefined, { times: 1 });
  await project.open("/findings");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Search again" }).click();
  await expect(page.getByText("No findings")).toBeVisible();
});
