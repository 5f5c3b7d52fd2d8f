import { receipt } from "../support/samples";
import { seriousViolations } from "./audit";
import { expect, listRows, minutesAgo, test } from "./fixtures";

const DAY_MINUTES = 24 * 60;

/** Calls the API within one project. */
function clientOf(request, name) {
  const call = (method, path, data) => request.fetch(`/api/v1/${path}`, { method, data, params: { project: name } });
  const post = async (path, data) => (await call("POST", path, data)).json();
  const read = async (path) => (await call("GET", path)).text();
  return { name, call, post, read, everything: () => Promise.all(["export", "summary", "prices", "keys"].map(read)) };
}

async function downloadBackup(page) {
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download a backup" }).click();
  return (await downloading).path();
}

async function chooseBackup(page, file) {
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Restore a project" }).click();
  await (await choosing).setFiles(file);
  return page.getByRole("dialog");
}

test("one project of three is deleted and restored, and nothing else changes", async ({ page, project, request }) => {
  const [shop, ...others] = ["", "-b", "-c"].map((end) => clientOf(request, project.name + end));
  const keys = [];
  for (const client of [shop, ...others]) {
    await client.post("ingest", [receipt("old", { started_at: minutesAgo(31 * DAY_MINUTES) })]);
    await client.post("ingest", [receipt("recent", { started_at: minutesAgo(5) })]);
    await client.post("prices", { model: "acme-4", input: 3, output: 15 });
    keys.push(await client.post("keys", { scope: "ingest", name: "leaked" }));
  }
  await shop.post("keys", { scope: "read", name: "reports" });
  await project.open("/settings");
  const backup = await downloadBackup(page);

  for (const [at, client] of [shop, ...others].entries()) await client.call("DELETE", `keys/${keys[at].id}`);
  for (const client of others) await client.post("ingest", [receipt("newer")]);
  const everything = () => Promise.all([shop, ...others].map((client) => client.everything()));
  const before = await everything();

  await page.getByRole("button", { name: "Delete the project" }).click();
  await page.getByLabel("Type its name").fill(project.name);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL("/settings");
  expect(await shop.read("export")).toBe("");

  const dialog = await chooseBackup(page, backup);
  await dialog.getByRole("radio", { name: `${project.name}-b` }).check();
  await expect(dialog.getByRole("status")).toContainText("discards 1 dispatch,");
  await expect(dialog.getByRole("button", { name: "Replace the project" })).toBeEnabled();
  expect(await seriousViolations(page)).toEqual([]);
  await dialog.getByRole("radio", { name: `${project.name} 2 dispatches, 1 price and 2 keys` }).check();
  await dialog.getByRole("button", { name: "Restore the project" }).click();
  await expect(dialog.getByRole("listitem")).toHaveText([/^leaked.*Stays revoked$/, /^reports.*Works$/]);
  expect(await seriousViolations(page)).toEqual([]);
  expect(await everything()).toEqual(before);

  await dialog.getByRole("link", { name: "Open the project" }).click();
  await expect(page.getByRole("button", { name: `Project: ${project.name}`, exact: true })).toBeVisible();
});

test("a replaced project's retention is paused until it is resumed", async ({ page, project, request }) => {
  const shop = clientOf(request, project.name);
  await project.send(receipt("saved", { started_at: minutesAgo(5) }));
  await shop.call("PATCH", `projects/${project.name}`, { retention_days: 30 });
  await project.open("/settings");
  const backup = await downloadBackup(page);
  await project.send(receipt("discarded", { started_at: minutesAgo(4) }));

  const dialog = await chooseBackup(page, backup);
  await dialog.getByRole("radio", { name: project.name }).check();
  await dialog.getByRole("button", { name: "Replace the project" }).click();
  await dialog.getByRole("button", { name: "Close" }).click();
  await expect(page.getByRole("region", { name: "Retention" })).toContainText("will be deleted from");

  await project.send(receipt("old", { started_at: minutesAgo(31 * DAY_MINUTES) }));
  await project.open("/dispatches");
  await expect(listRows(page)).toHaveCount(1);
  const banner = page.getByRole("region", { name: "Paused after a restore" });
  await expect(banner).toContainText("data older than 30 days is deleted");
  expect(await seriousViolations(page)).toEqual([]);
  await banner.getByRole("button", { name: "Resume now" }).click();
  await expect(dialog).toContainText("This deletes 1 dispatch.");
  await dialog.getByRole("button", { name: "Save and delete" }).click();
  await expect(dialog).toBeHidden();
  await expect(banner).toBeHidden();
});

test("a file that is no backup is refused, with the reason", async ({ page, project }) => {
  await project.open("/settings");
  const dialog = await chooseBackup(page, "test/fixtures/murmur-trace.jsonl");
  await expect(dialog).toContainText("This is not a Legwork backup.");
  await expect(dialog.getByRole("button", { name: "Restore the project" })).toBeDisabled();
});

test("a dropped file that is older than the retention says so", async ({ page, project, request }) => {
  await clientOf(request, project.name).call("PATCH", `projects/${project.name}`, { retention_days: 30 });
  await project.open("/import");
  const buffer = Buffer.from(JSON.stringify(receipt("old", { started_at: minutesAgo(31 * DAY_MINUTES) })));
  await page.getByLabel("choose files").setInputFiles({ name: "old.json", mimeType: "application/json", buffer });
  await expect(page.getByText("older than the project's retention of 30 days")).toBeVisible();
});
