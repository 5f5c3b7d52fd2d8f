import { receipt } from "../support/samples";
import { expect, fact, minutesAgo, panelRows, test } from "./fixtures";

const START_MS = Date.parse("2024-08-20T09:00:00Z");
const ID = "long/run 1%";

function step(index, fields = {}) {
  const attempts = [{ settlement: "ok", latency_ms: 400, cost_usd: 0.01 }];
  return receipt(`step-${index}`, { session_id: ID, started_at: START_MS + index * 1000, attempts, ...fields });
}

function chart(page) {
  return page.getByRole("img", { name: "The session's dispatches over time" });
}

async function dispatchesInView(page) {
  const text = await page.getByRole("link", { name: /^List \d/ }).textContent();
  return Number(text.replace(/\D/g, ""));
}

test("5,000 dispatches take a few shapes; a drag zooms, Back undoes it, and the URL keeps it", async ({
  page,
  project,
}) => {
  await project.send(Array.from({ length: 5000 }, (_, index) => step(index)));
  await project.open("/sessions");
  await page.getByRole("link", { name: ID }).click();
  await expect(fact(page, "Known spend")).toHaveText("$50.00");
  expect(await dispatchesInView(page)).toBe(5000);
  expect(await chart(page).locator("*").count()).toBeLessThan(150);

  const { x, y, width } = await chart(page).boundingBox();
  await page.mouse.move(x + width * 0.4, y + 80);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.5, y + 80, { steps: 3 });
  await page.mouse.up();
  await expect.poll(() => dispatchesInView(page)).toBeLessThan(540);
  const zoomed = await dispatchesInView(page);
  expect(zoomed).toBeGreaterThan(500);

  await expect(page).toHaveURL(/start=/);
  const shared = page.url();
  await page.goBack();
  await expect.poll(() => dispatchesInView(page)).toBe(5000);
  await page.goto(shared);
  await expect.poll(() => dispatchesInView(page)).toBe(zoomed);
  await page.keyboard.press("+");
  await expect.poll(() => dispatchesInView(page)).toBeLessThan(zoomed * 0.52);
});

test("a dispatch leads to its session, whose bar and row lead back", async ({ page, project }) => {
  await project.send([step(0)]);
  await project.open("/dispatches/step-0");
  await fact(page, "Session").getByRole("link").click();
  await expect(page.getByRole("heading", { name: "1 dispatch, 0 failed. No limit was reported." })).toBeVisible();

  const sheet = page.getByRole("complementary", { name: "Dispatch" });
  await chart(page).click();
  await expect(sheet).toContainText("step-0");
  await page.keyboard.press("Escape");
  await expect(sheet).toBeHidden();

  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/open=step-0/);
  await page.keyboard.press("Escape");
  await expect(page).not.toHaveURL(/open=/);
  await page.keyboard.press("Escape");
  await expect(panelRows(page, "Session list")).toHaveCount(1);
});

test("Esc closes the sheet and then leaves, however far the URL lags behind the keys", async ({ page, project }) => {
  await project.send([step(0)]);
  await project.open("/dispatches/step-0");
  await fact(page, "Session").getByRole("link").click();
  await expect(panelRows(page, "Dispatches in view")).toHaveCount(1);
  await page.route("**/sessions?*", (route) => setTimeout(() => route.continue(), 300));
  for (const key of ["j", "Enter", "Escape", "Enter", "Escape", "Escape"]) await page.keyboard.press(key);
  await expect(panelRows(page, "Session list")).toHaveCount(1);
});

test("a list is read again on the way back, though an older read is still under way", async ({ page, project }) => {
  await project.send([step(0)]);
  await project.open("/sessions");
  const rows = panelRows(page, "Session list");
  async function leaveAndReturn(meanwhile) {
    await rows.getByRole("rowheader").getByRole("link").click();
    await expect(panelRows(page, "Dispatches in view")).toHaveCount(1);
    await meanwhile();
    await page.goBack();
  }

  const isList = (url) => url.pathname === "/api/v1/sessions" && url.searchParams.has("order");
  const unanswered = [];
  await leaveAndReturn(() => page.route(isList, (route) => unanswered.push(route), { times: 1 }));
  await expect.poll(() => unanswered).toHaveLength(1);
  await leaveAndReturn(() => project.send([step(0, { id: "late", session_id: "late" })]));
  await expect(rows).toHaveCount(2);
});

test("in live mode a new session is counted, and the rows stay until asked", async ({ page, project }) => {
  await project.send([step(0, { session_id: "old", started_at: minutesAgo(10) })]);
  await page.clock.install();
  await project.open("/sessions?live=true");
  const names = panelRows(page, "Session list").getByRole("rowheader");
  await expect(names).toHaveText(["old"]);

  await project.send([step(1, { session_id: "new", started_at: minutesAgo(1) })]);
  await page.clock.fastForward(5000);
  await expect(page.getByRole("button", { name: "1 new" })).toBeVisible();
  await expect(names).toHaveText(["old"]);
  await page.getByRole("button", { name: "1 new" }).click();
  await expect(names).toHaveText(["new", "old"]);
});

test("a limit counts though it is only a stop, or came after the last dispatch began", async ({ page, project }) => {
  await project.send([
    step(0, { session_id: "stopped", stop: "deadline", attempts: [{ settlement: "failed", status: 503 }] }),
    step(1),
    { event: "limit", id: "late", session_id: ID, at: START_MS + 300_000 },
  ]);
  await project.open("/sessions");
  await expect(page.getByRole("button", { name: "Hit a limit" })).toHaveText("Hit a limit 2");
  await page.getByRole("link", { name: "stopped", exact: true }).click();
  await expect(page.getByText("Hit a deadline. 1 dispatch, 1 failed.")).toBeVisible();
});
