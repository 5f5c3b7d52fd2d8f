import { readFileSync } from "node:fs";
import { MURMUR_TRACE, receipt } from "../support/samples";
import { expect, fact, figure, goTo, listRows, minutesAgo, test } from "./fixtures";

test("a filter follows between screens, and Back undoes it", async ({ page, project }) => {
  await project.send(MURMUR_TRACE);
  await project.open("/dispatches");
  const providers = page.getByRole("group", { name: "Provider" });
  await providers.getByRole("checkbox", { name: "openai" }).click();
  await expect(listRows(page)).toHaveCount(3);
  await expect(providers.getByRole("checkbox", { name: "anthropic 5" })).toBeVisible();

  await goTo(page, "Overview");
  await expect(figure(page, "Dispatches").getByRole("link")).toHaveText("3");
  await page.goBack();
  await expect(listRows(page)).toHaveCount(3);
  await page.goBack();
  await expect(listRows(page)).toHaveCount(8);
});

test("figures are set against the previous period", async ({ page, project }) => {
  await project.send(
    [200, 90, 80, 30, 20, 10].map((minutes) => receipt(`d${minutes}`, { started_at: minutesAgo(minutes) })),
  );
  await project.open("/?range=1h");
  await expect(figure(page, "Dispatches")).toContainText("+50.0%");
});

test("a change between lower bounds says that it is in the known part", async ({ page, project }) => {
  const waited = (...waits) => [...waits.map((delay_ms) => ({ settlement: "failed", delay_ms })), { settlement: "ok" }];
  await project.send([
    receipt("first", { started_at: minutesAgo(200) }),
    receipt("before", { started_at: minutesAgo(90), attempts: waited(1000, null) }),
    receipt("now", { started_at: minutesAgo(10), attempts: waited(2000) }),
  ]);
  await project.open("/?range=1h");
  const change = figure(page, "Time spent waiting").getByTitle(/^At least .* The change is in the known part alone/);
  await expect(change).toContainText("+100");
  await expect(figure(page, "Dispatches")).not.toContainText("known part");
});

test("dragging across the chart zooms to those bars", async ({ page, project }) => {
  await project.send(
    [0, 1, 2, 3, 4].map((minute) => receipt(`d${minute}`, { started_at: `2024-08-20T09:0${minute}:30Z` })),
  );
  await project.open("/dispatches");
  const bars = page.locator(".recharts-bar-rectangle path");
  await expect(bars).toHaveCount(5);
  await bars.nth(3).hover();
  await page.mouse.down();
  await bars.nth(1).hover({ force: true });
  await page.mouse.up();
  await expect(page.getByRole("button", { name: "Time range" })).toContainText("14:31 – 14:34");
  await expect(listRows(page)).toHaveCount(3);
});

test("paging shows each of many dispatches with one time once, and export has them all", async ({ page, project }) => {
  await project.send(Array.from({ length: 120 }, (_, index) => receipt(`d${index}`)));
  await project.open("/dispatches");
  for (const shown of [50, 100]) {
    await expect(listRows(page)).toHaveCount(shown);
    await page.getByRole("button", { name: "Load more" }).click();
  }
  await expect(listRows(page)).toHaveCount(120);
  expect(new Set(await listRows(page).evaluateAll((rows) => rows.map((row) => row.dataset.dispatch))).size).toBe(120);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export" }).click();
  await page.getByRole("menuitem", { name: "NDJSON" }).click();
  expect(
    readFileSync(await (await download).path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(120);
});

test("the server sorts by cost, with an unknown cost last", async ({ page, project }) => {
  const costing = (id, cost_usd) => receipt(id, { attempts: [{ settlement: "ok", cost_usd }] });
  await project.send([costing("a", 0.0034), costing("b", null), costing("c", 2), costing("d", 0)]);
  await project.open("/dispatches");
  await page.getByRole("button", { name: "Cost" }).click();
  await expect(listRows(page).locator("td:last-child")).toHaveText(["$2.0000", "$0.0034", "$0", "unknown"]);
});

test("a tag in use is offered as a filter", async ({ page, project }) => {
  await project.send([receipt("a", { tags: { env: "prod" } }), receipt("b", { tags: { env: "dev" } })]);
  await project.open("/dispatches");
  await page.getByRole("button", { name: "Filter" }).click();
  await page.getByRole("option", { name: "Tag env" }).click();
  await page.getByRole("option", { name: "prod" }).click();
  await expect(listRows(page)).toHaveCount(1);
});

test("the keyboard alone filters, walks the list and opens a timeline", async ({ page, project }) => {
  const attempts = [{ settlement: "failed" }];
  await project.send(
    [1, 2, 3].map((age) => receipt(`d${age}`, { started_at: minutesAgo(age), ...(age > 1 && { attempts }) })),
  );
  await project.open("/");
  await expect(figure(page, "Dispatches")).toBeVisible();
  const choose = async (text) => {
    await expect(page.getByRole("option", { name: text }).first()).toBeVisible();
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  };

  await page.keyboard.press("ControlOrMeta+k");
  await choose("Dispatches");
  await expect(listRows(page)).toHaveCount(3);
  await page.keyboard.press("f");
  await choose("Outcome");
  await choose("Failed");
  await expect(listRows(page)).toHaveCount(2);

  const sheet = page.getByRole("complementary", { name: "Dispatch" });
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(fact(sheet, "Id")).toHaveText("d2");
  await page.keyboard.press("ArrowDown");
  await expect(fact(sheet, "Id")).toHaveText("d3");
  await page.keyboard.press("Escape");
  await expect(sheet).toBeHidden();
  await page.keyboard.press("Enter");
  await expect(sheet).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("d3");

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next row");
});

test("keys that come faster than the URL is written still open the timeline", async ({ page, project }) => {
  await project.send(receipt("quick", { started_at: minutesAgo(1) }));
  await project.open("/dispatches");
  await expect(listRows(page)).toHaveCount(1);
  await page.keyboard.press("j");
  // The timeline then arrives after the last change to the list's URL is due.
  await page.route("**/dispatches/quick?*", (route) => setTimeout(() => route.continue(), 300));
  for (const key of ["Enter", "Escape", "Enter", "Escape", "Enter", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("quick");
});

test("live mode counts late arrivals under any order, and closes open rows in place", async ({ page, project }) => {
  const costing = (id, minutes, cost_usd) =>
    receipt(id, { started_at: minutesAgo(minutes), attempts: [{ settlement: "ok", cost_usd }] });
  await project.send(Array.from({ length: 51 }, (_, index) => costing(`d${index}`, 5, 1)));
  await page.clock.install();
  await project.open("/dispatches?order=costliest");
  await expect(page.getByRole("status").filter({ hasText: "51 dispatches" })).toBeVisible();
  await page.getByRole("switch", { name: "Live" }).click();
  await project.send([costing("dear", 30, 2), costing("cheap", 30, 0.5)]);
  await page.clock.fastForward(5000);

  await expect(page.getByRole("button", { name: "2 new" })).toBeVisible();
  await expect(listRows(page).first()).toContainText("$1.0000");
  await page.getByRole("button", { name: "2 new" }).click();
  await expect(listRows(page).first()).toContainText("$2.0000");
  await expect(page.getByRole("button", { name: /\d new/ })).toBeHidden();

  const refused = { settlement: "failed", status: 503 };
  await project.send(receipt("slow", { outcome: "open", attempts: [refused] }));
  await project.open("/dispatches?range=all&outcome=open&live=true");
  await expect(listRows(page)).toHaveText([/Open/]);
  await project.send(receipt("slow", { attempts: [refused, { settlement: "ok" }] }));
  await page.clock.fastForward(5000);
  await expect(listRows(page)).toHaveText([/Rescued/]);
});

test("the list keeps its rows, order and place through a failed page and a timeline", async ({
  page,
  project,
  troubles,
}) => {
  const attempts = [
    { settlement: "failed", provider: "anthropic", model: "claude-sonnet-4-5", status: 401, cost_usd: 12.5 },
  ];
  await project.send(Array.from({ length: 70 }, (_, index) => receipt(`d${index}`, { attempts })));
  await page.setViewportSize({ width: 1280, height: 720 });
  await project.open("/dispatches?order=costliest");
  await expect(listRows(page).first().locator("td:last-child")).toBeInViewport({ ratio: 0.99 });

  await page.route(/cursor=/, (route) => route.fulfill({ status: 503, json: { detail: "Away." } }), { times: 1 });
  await page.getByRole("button", { name: "Load more" }).click();
  await expect(page.getByText("Could not load more. Away.")).toBeVisible();
  await expect(listRows(page)).toHaveCount(50);
  expect(troubles.splice(0)).toEqual([expect.stringContaining("503")]);
  await page.getByRole("button", { name: "Load more" }).click();

  for (const goBack of [() => page.goBack(), () => page.keyboard.press("Escape")]) {
    await listRows(page).nth(65).getByRole("link").click();
    await expect(page.getByRole("complementary", { name: "Dispatch" })).toBeVisible();
    await page.keyboard.press("Enter");
    await expect(page.getByRole("button", { name: "What if" })).toBeVisible();
    await goBack();
    await expect(listRows(page).nth(65)).toBeInViewport();
    await expect(page).toHaveURL(/order=costliest/);
  }
});

test("search finds an id or an error, and a refused filter leaves no old count", async ({
  page,
  project,
  troubles,
}) => {
  await project.send([
    receipt("one", { session_id: "nightly-7" }),
    receipt("two", { attempts: [{ settlement: "failed", error: "Rate limit reached" }] }),
  ]);
  await project.open("/dispatches");
  await expect(listRows(page)).toHaveCount(2);
  for (const [text, url] of [
    ["two", /dispatches\/two/],
    ["nightly-7", /sessions\/nightly-7/],
    ["rate limit", /q=rate/],
  ]) {
    await page.keyboard.press("ControlOrMeta+k");
    await page.getByRole("combobox").fill(text);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(url);
  }
  const count = page.getByRole("status").filter({ hasText: "1 dispatch" });
  await expect(count).toBeVisible();
  await page.evaluate(() => history.pushState(null, "", `${location.href}&status=many`));
  await expect(page.getByText("Could not load the dispatches")).toBeVisible();
  await expect(count).toBeHidden();
  await page.goto("about:blank");
  expect(troubles.splice(0).filter((trouble) => !/40[04]/.test(trouble))).toEqual([]);
});

test("a failed request says what failed, and Retry mends it", async ({ page, project, troubles }) => {
  await project.send(receipt("d"));
  await page.route(
    "**/api/v1/dispatches?*",
    (route) => route.fulfill({ status: 503, json: { detail: "The database is away." } }),
    { times: 1 },
  );
  await project.open("/dispatches");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    "Could not load the dispatchesThe database is away.",
  );
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(listRows(page)).toHaveCount(1);
  expect(troubles.splice(0)).toEqual([expect.stringContaining("503")]);
});
