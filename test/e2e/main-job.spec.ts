import { MURMUR_TRACE } from "../support/samples";
import { expect, fact, figure, goTo, listRows, test } from "./fixtures";

test("a trace is posted, its failure is read, and fewer retries fail more", async ({ page, project }) => {
  await project.send(MURMUR_TRACE);
  await project.open("/");
  await expect(figure(page, "Dispatches").getByRole("link")).toHaveText("8");

  await figure(page, "Success rate").getByRole("link", { name: "5 failed" }).click();
  await expect(listRows(page)).toHaveCount(5);
  await listRows(page).filter({ hasText: "Retries used up" }).click();
  await page.getByRole("link", { name: "Open the timeline" }).click();

  await expect(page).toHaveURL(/\/dispatches\/\w+/);
  await expect(
    page.getByRole("heading", { name: /^Failed after .* on anthropic: its retries were used up/ }),
  ).toBeVisible();
  await expect(page.getByRole("figure", { name: "Recorded timeline" }).getByRole("button")).toHaveCount(3);
  await expect(fact(page, "Stop")).toHaveText("Retries used up");

  await goTo(page, "Simulator");
  await expect(page.getByRole("heading", { name: /3 to 5 of 5 dispatches, against 5 recorded/ })).toBeVisible();
  await page.getByRole("button", { name: "Remove the filter on Outcome" }).click();
  await expect(
    page.getByRole("heading", { name: "5 of 8 dispatches would have failed, the same as recorded." }),
  ).toBeVisible();

  // One of the three rescues took two retries, and the others one.
  await page.getByLabel("Max retries").fill("1");
  await expect(page.getByRole("heading", { name: "6 of 8 dispatches would have failed, up from 5." })).toBeVisible();
  await page.getByLabel("Max retries").fill("0");
  await expect(page.getByRole("heading", { name: "8 of 8 dispatches would have failed, up from 5." })).toBeVisible();

  await page.getByRole("region", { name: "Changed dispatches" }).getByRole("link").first().click();
  await expect(page.getByRole("figure", { name: "What if timeline" }).getByRole("button")).toHaveCount(1);
  await expect(page.getByText("An exact replay of the record.")).toBeVisible();
});
