import { ok, receipts } from "../findings/traffic";
import { expect, goTo, test } from "./fixtures";

test("a refused line shows in Settings, though the project has no data", async ({ page, project, request }) => {
  const data = { attempts: [{ settlement: "ok", latency_ms: "<b>fast</b>" }] };
  const reply = await request.post(project.url("/api/v1/ingest?runtime=my-agent"), { data });
  const [{ path, message }] = (await reply.json()).errors;

  await project.open("/");
  await expect(page.getByText("Send your first dispatch")).toBeVisible();
  await goTo(page, "Settings");
  const row = page.getByRole("region", { name: "Recent ingest errors" }).getByRole("listitem");
  await expect(row).toContainText(`Refused${path}${message}Line 1 · my-agent`);
  await expect(row).toContainText("<b>fast</b>");
});

test("a price is added, edited and deleted, and the spend follows", async ({ page, project, request }) => {
  const spend = async () => (await (await request.get(project.url("/api/v1/summary"))).json()).spend.known_usd;
  const panel = page.getByRole("region", { name: "Prices" });
  await project.send(receipts(2, { attempts: [ok()] }));
  await project.open("/settings");

  await page.getByRole("button", { name: "Add a price" }).click();
  await page.getByLabel("Model").fill("acme-4");
  await page.getByLabel("Input").fill("3");
  await page.getByLabel("Output").fill("15");
  await page.keyboard.press("Enter");
  await expect(panel.getByRole("status")).toHaveText("Saved the price. The cost of 2 attempts changed.");
  expect(await spend()).toBe("0.009");

  await page.getByRole("button", { name: "Edit the price of acme-4" }).click();
  await page.getByLabel("Input").fill("0.125");
  await page.keyboard.press("Enter");
  await expect(panel.locator("tbody tr")).toContainText(["$0.125$15.00no rate"]);
  expect(await spend()).toBe("0.00325");

  await page.getByRole("button", { name: "Reprice all" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Reprice" }).click();
  await expect(panel.getByRole("status")).toHaveText("Repriced the project. No cost changed.");

  await page.getByRole("button", { name: "Delete the price of acme-4" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(panel).toContainText("No prices of its own");
  expect(await spend()).toBeNull();
});

test("a new project's name is checked, and opens on the ways to add data", async ({ page, project }) => {
  await project.open("/settings");
  const name = page.getByLabel("A new project's name");
  await name.fill("a/b");
  await name.press("Enter");
  await expect(page.getByText("A name has up to 64 letters")).toBeVisible();
  await name.fill("night shift");
  await name.press("Enter");
  await expect(page.getByRole("button", { name: "Project: night shift" })).toBeVisible();
  await expect(page.getByText("Drop files here")).toBeVisible();
});
