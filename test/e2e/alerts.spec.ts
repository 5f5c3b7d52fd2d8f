import { Webhook } from "standardwebhooks";
import { calls, costing, FAILED, startReceiver } from "../support/alerts";
import { audit, seriousViolations } from "./audit";
import { expect, listRows, panelRows, test } from "./fixtures";

test("“Alert me” starts a rule from the chart's filter, and a refused notice shows on the screen", async ({
  page,
  project,
}) => {
  const receiver = await startReceiver((count) => [count === 0 ? 500 : 410]);
  const now = Date.now();
  await project.send([
    ...calls(25, now - 2 * 86_400_000, FAILED),
    ...calls(21, now, FAILED),
    ...calls(9, now),
    ...calls(40, now, { ...FAILED, model: "other" }),
  ]);
  await project.open("/?model=acme-4");
  await page.getByRole("region", { name: "Dispatches over time" }).getByRole("button", { name: "Alert me" }).click();
  const week = page.getByRole("region", { name: "Over the last week" });
  await expect(week).toContainText("It would have fired twice in the last week. The highest was 100%.");
  await page.getByLabel("Threshold").fill("80");
  await expect(week).toContainText("It would have fired once");
  await page.getByLabel("Threshold").fill("50");
  await page.getByLabel("Name").fill("<b>acme</b>");
  await page.getByLabel("Webhook URL").fill(`${receiver.url}/very-secret`);
  await expect(week).toContainText("twice");
  await expect(week.locator("[aria-busy=false]")).toHaveCSS("opacity", "1");
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole("button", { name: "Save" }).click();

  const secret = await page.getByRole("figure", { name: "Signing secret" }).locator("code").innerText();
  await expect.poll(() => receiver.requests.length).toBeGreaterThan(0);
  const [{ body, headers }] = receiver.requests;
  const { link } = new Webhook(secret).verify(body, headers);
  await page.getByRole("link", { name: "See all alerts" }).click();
  const rule = page.getByRole("listitem", { name: "<b>acme</b>" });
  await expect(rule).toContainText("Failure rate of dispatches above 50% over 5 min · Model acme-4 · now 70.0%");
  await expect(rule).toContainText("The last notice to http://127.0.0.1/… did not arrive. The receiver answered 410.");
  await expect(panelRows(page, "Firings")).toContainText(["Gave up after 2 attempts."]);
  await rule.getByRole("button", { name: "Send a test" }).click();
  await expect(rule.getByRole("status")).toContainText("answered 410");
  await receiver.stop();
  expect(await page.content()).not.toMatch(/very-secret|whsec_/);
  await audit(page);

  await rule.getByRole("button", { name: "Pause" }).click();
  await expect(rule).toContainText("Paused");
  await page.goto(link);
  await expect(listRows(page)).toHaveCount(21);
});

test("a new project is offered alerts, and a budget shows on Spend as a lower bound", async ({ page, project }) => {
  await project.open("/alerts");
  for (const name of ["Outage", "Spend jump", "Gone silent"])
    await expect(page.getByRole("button", { name })).toBeVisible();
  await page.getByRole("button", { name: "Monthly budget" }).click();
  await expect(page.getByLabel("Time zone")).toHaveValue(/Asia\/(Kolkata|Calcutta)/);
  await page.getByRole("dialog").getByRole("button", { name: "Filter" }).click();
  await page.getByRole("option", { name: "Provider" }).click();
  await page.getByPlaceholder("Provider").fill("acme");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByRole("listitem", { name: "Monthly budget" })).toContainText("Provider acme");

  const now = Date.now();
  await project.send([
    ...calls(1, now, costing("120.129")),
    ...calls(1, now),
    ...calls(1, now, { ...costing(7), provider: "other" }),
  ]);
  await project.open("/spend");
  await expect(panelRows(page, "Budget list")).toContainText(["Over the limitat least $120.12$100.00"]);
});
