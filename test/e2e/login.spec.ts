import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { calls } from "../support/alerts";
import { audit, seriousViolations } from "./audit";
import { expect, goTo, panelRows, test } from "./fixtures";

const PASSWORD = process.env.LEGWORK_E2E_PASSWORD;

test.use({ baseURL: process.env.LEGWORK_E2E_LOCKED_URL });

async function logIn(page, password = PASSWORD) {
  await page.getByLabel("Password or key", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Log in" }).click();
}

function problem(page) {
  return page.getByRole("main").getByRole("alert");
}

test("a link leads through the login to its page, and logging out closes it again", async ({
  page,
  project,
  troubles,
}) => {
  await project.open("/settings?model=a%26b");
  await logIn(page, "wrong");
  await expect(problem(page)).toHaveText("That is not the password.");
  await expect(page.getByLabel("Password or key", { exact: true })).toBeFocused();
  expect(troubles.splice(0)).toEqual([expect.stringContaining("401")]);
  await audit(page);

  await logIn(page);
  await expect(page).toHaveURL(project.url("/settings?model=a%26b"));
  await expect(page.getByText("No keys")).toBeVisible();
  await page.waitForLoadState("networkidle");

  await page.getByRole("button", { name: "Log out" }).click();
  await expect(page).toHaveURL("/login");
  expect((await page.request.get("/api/v1/projects")).status()).toBe(401);
});

test("a login does not lead to another origin", async ({ page, baseURL }) => {
  const otherServer = new URL(process.env.LEGWORK_E2E_URL).host;
  await page.goto(`/login?${new URLSearchParams({ next: `/\\${otherServer}/settings` })}`);
  await logIn(page);
  await expect(page).toHaveURL(`${baseURL}/`);
});

test("a login that ends in the middle of use leads to the login page and back", async ({
  page,
  project,
  context,
  troubles,
}) => {
  await project.open("/settings");
  await logIn(page);
  await expect(page.getByText("Nothing was refused")).toBeVisible();
  await page.waitForLoadState("networkidle");

  await context.clearCookies();
  await page.getByRole("button", { name: "Refresh" }).click();
  await logIn(page);
  await expect(page).toHaveURL(project.url("/settings"));
  await expect(page.getByText("Nothing was refused")).toBeVisible();
  await page.waitForLoadState("networkidle");
  expect(troubles.splice(0)).toEqual([expect.stringContaining("401")]);

  await context.clearCookies();
  await goTo(page, "Spend");
  await logIn(page);
  await expect(page).toHaveURL(project.url("/spend"));
});

test("a password that is entered before the page's scripts arrive stays out of the URL, and logs in", async ({
  page,
}) => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/_next/static/**/*.js", (route) => released.then(() => route.continue()));
  await page.goto("/login?next=/settings", { waitUntil: "commit" });
  await page.getByLabel("Password or key", { exact: true }).fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.locator("form")).toHaveAttribute("method", "post");
  await expect(page).toHaveURL("/login?next=/settings");

  release();
  await expect(page).toHaveURL("/settings");
});

test("a key is shown once, works in the first run's curl, and stops working when revoked", async ({
  page,
  project,
  context,
  request,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await project.open("/");
  await logIn(page);
  await page.getByRole("button", { name: "curl" }).click();
  const curl = await page.getByRole("region", { name: "The curl command" }).innerText();
  await page.getByRole("link", { name: "Make a key in Settings" }).click();
  await page.getByRole("button", { name: "Make a key" }).click();
  await page.getByLabel("Name", { exact: true }).fill("nightly <evals>");
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Enter");

  await page.getByRole("figure", { name: "For a shell" }).getByRole("button", { name: "Copy" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const line = await page.evaluate(() => navigator.clipboard.readText());
  const key = execSync(`${line}; printenv LEGWORK_KEY`, { encoding: "utf8" }).trim();
  await page.mouse.click(5, 5);
  await expect(page.getByRole("figure", { name: "The key" })).toContainText(key);
  await page.getByRole("button", { name: "Done" }).click();
  await expect(panelRows(page, "Key list")).toContainText([`nightly <evals>Ingest${key.slice(-4)}`]);
  await expect(panelRows(page, "Key list")).toContainText(["never"]);
  expect(await page.content()).not.toContain(key);

  const headers = { authorization: `Bearer ${key}` };
  const shell = { stdio: "pipe", env: { ...process.env, no_proxy: "127.0.0.1" } };
  const send = () => JSON.parse(execSync(`${line}; ${curl}`, shell).toString());
  expect(send()).toMatchObject({ accepted: 1 });
  expect((await request.get("/api/v1/summary", { headers })).status()).toBe(403);

  await page.getByRole("button", { name: "Revoke the key" }).click();
  await expect(page.getByRole("dialog")).toContainText("It was last used on");
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(panelRows(page, "Key list").locator("time")).toHaveCount(3);
  expect(send()).toMatchObject({ status: 401 });

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download a backup" }).click();
  const backup = await download;
  await expect(page.getByRole("figure", { name: "To restore every project" })).toContainText(
    backup.suggestedFilename(),
  );
  expect(gunzipSync(readFileSync(await backup.path())).toString()).toContain(project.name);
});

test("a read key sees its project with no control that changes anything, until it is revoked", async ({
  page,
  project,
}) => {
  const owner = { authorization: `Bearer ${Buffer.from(PASSWORD).toString("latin1")}` };
  const send = async (method, path, data) =>
    (
      await fetch(process.env.LEGWORK_E2E_LOCKED_URL + project.url(`/api/v1/${path}`), {
        method,
        headers: owner,
        body: JSON.stringify(data),
      })
    ).json();
  const usage = { input_tokens: 5, output_tokens: 5 };
  await send("POST", "ingest", calls(3, Date.now(), { session_id: "s", attempts: [{ settlement: "ok", usage }] }));
  await send("POST", "prices", { model: "other", input: 1, output: 1 });
  await send("POST", "alerts", { name: "budget", when: { metric: "spend_usd", above: 5, over: "day" } });
  for (const max_retries of [1, 2]) await send("PUT", "policies/p", { policy: { max_retries } });
  const keys = {
    admin: await send("POST", "keys", { scope: "admin" }),
    read: await send("POST", "keys", { scope: "read" }),
  };

  const CHANGES =
    /^(Alert me|New alert|Set a|Adopt|Go back|Delete|Edit (the|budget)|Pause|Make a|Add (data|a price)|Reprice|Load a|Save|Restore|Download a)/;
  const SHOWS = {
    Alerts: "Notifies nobody",
    Overview: "Worst legs",
    Spend: "Burn a day",
    Findings: "Examples",
    Simulator: "Under policy A",
    Policies: "Version 1",
    Settings: "In force from",
    "/sessions/s": "Ceiling",
  };
  const controls = { admin: new Set(), read: new Set() };
  for (const [scope, { key }] of Object.entries(keys)) {
    await page.goto("/login?next=/alerts");
    await logIn(page, key);
    for (const [screen, loadedText] of Object.entries(SHOWS)) {
      await (screen.startsWith("/") ? page.goto(screen) : goTo(page, screen));
      await expect(page.getByText(loadedText).first()).toBeVisible();
      await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
      const names = await page
        .locator("button, a")
        .evaluateAll((all) => all.map((one) => one.ariaLabel ?? one.textContent.trim()));
      for (const name of names) controls[scope].add(name.match(CHANGES)?.[0]);
    }
  }
  const admins = ["Alert me", "Set a", "Adopt", "Go back", "Delete", "Pause", "Make a", "Add data", "Reprice"];
  expect([...controls.admin]).toEqual(expect.arrayContaining(admins));
  expect([controls.admin.has("Restore"), [...controls.read]]).toEqual([false, [undefined]]);

  await page.goto("/?project=another");
  await expect(page.getByText("This login cannot see “another”")).toBeVisible();
  // A page that is still loading would go to the login by itself.
  await page.goto("about:blank");
  await send("DELETE", `keys/${keys.read.id}`);
  await page.goto("/spend");
  await expect(page).toHaveURL(/\/login/);
});

// Last, because it closes the login for a minute.
test("the login says when the server is away, and when there were too many tries", async ({
  page,
  request,
  troubles,
}) => {
  await page.goto("/login");
  await page.route("**/api/v1/login", (route) => route.abort(), { times: 1 });
  await logIn(page);
  await expect(problem(page)).toContainText("did not answer");

  for (let guess = 0; guess < 10; guess++) await request.post("/api/v1/login", { data: { password: "wrong" } });
  await logIn(page);
  await expect(problem(page)).toContainText(/Too many wrong passwords.*in a minute/);
  expect(troubles.splice(0)).toEqual([expect.stringContaining("ERR_FAILED"), expect.stringContaining("429")]);
});
