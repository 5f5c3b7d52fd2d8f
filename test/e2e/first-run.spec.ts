import { execSync } from "node:child_process";
import { jsonLines, receipt } from "../support/samples";
import { expect, figure, test } from "./fixtures";

const file = (name, text) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(text) });

test("the curl that it offers works, and the first run then gives way by itself", async ({
  page,
  context,
  project,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await project.open("/");
  await page.getByRole("button", { name: "Copy" }).first().click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();

  const command = await page.evaluate(() => navigator.clipboard.readText());
  execSync(command, { stdio: "pipe", env: { ...process.env, no_proxy: "127.0.0.1" } });

  await expect(figure(page, "Rescued by retries").getByRole("link")).toHaveText("1");
  await expect(page.getByText("Send your first dispatch")).toBeHidden();
});

test("a dropped file from long ago opens on the range that holds it", async ({ page, project }) => {
  await project.open("/");
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "old.json"));
      return transfer;
    },
    JSON.stringify(receipt("old", { started_at: "2024-03-02T09:00:00Z" })),
  );
  await page.getByText("Drop files here").dispatchEvent("drop", { dataTransfer });

  await expect(figure(page, "Dispatches").getByRole("link")).toHaveText("1");
  await expect(page.getByRole("button", { name: "Time range" })).toContainText("Mar 2 2024, 14:30 – 14:31");
});

test("refused lines stay on the screen until they have been read", async ({ page, project, troubles }) => {
  const bad = receipt("bad", { attempts: [{ settlement: "ok", latency_ms: "fast" }] });
  await project.open("/");
  await page
    .getByLabel("Drop files here")
    .setInputFiles([file("mixed.jsonl", jsonLines([receipt("good"), bad])), file("notes.txt", "hello")]);

  const [mixed, notes] = ["mixed.jsonl", "notes.txt"].map((name) =>
    page.getByRole("listitem").filter({ hasText: name }),
  );
  await expect(mixed).toContainText("1 accepted, 1 rejected");
  await expect(mixed).toContainText(/Line 2attempts\.0\.latency_ms.*"fast"/);
  await expect(notes).toContainText(/0 accepted, 1 rejected.*Line 1/);
  expect(troubles.splice(0)).toEqual([expect.stringContaining("400")]);

  await page.getByRole("link", { name: "Open the overview" }).click();
  await expect(figure(page, "Dispatches").getByRole("link")).toHaveText("1");
});

test("the demo loads into its own project, labelled synthetic", async ({ page, project }) => {
  await project.open("/");
  await page.getByRole("button", { name: /(Load|Open) the demo/ }).click();
  await expect(page.getByRole("button", { name: "Project: demo" })).toContainText("synthetic", { timeout: 90_000 });
  await expect(figure(page, "Known spend")).toContainText(/at least \$\d.*of unknown cost/);
});
