import { receipt } from "../support/samples";
import { expect, listRows, panelRows, test } from "./fixtures";

const [A, B] = [
  { provider: "acme", model: "a" },
  { provider: "acme", model: "b" },
];
const limited = (fields) => ({ ...A, settlement: "failed", status: 429, retry_after_ms: 2000, ...fields });
const answered = (leg, reason) => ({ ...leg, reason, settlement: "ok", latency_ms: 100 });

const TRAFFIC = [
  receipt("hasty", { attempts: [limited({ delay_ms: 500 }), answered(A, "retry")] }),
  receipt("moved", {
    attempts: [limited({ delay_ms: 2000 }), limited({ delay_ms: 0 }), answered(B, "route_fallback")],
  }),
  receipt("told", { stop: "retry_after", attempts: [limited()] }),
  receipt("untold", { attempts: [{ ...A, settlement: "failed", status: 401 }] }),
];

function cellsOf(row) {
  return row.locator("th, td");
}

test("stops, reach and waits add up, and lead to their dispatches", async ({ page, project }) => {
  await project.send(TRAFFIC);
  await project.open("/retries");
  const stops = panelRows(page, "Stops on each leg");
  await expect(cellsOf(stops.filter({ hasText: "Retry-After" }))).toHaveText([
    "acme/a",
    "Retry-After too long",
    "1",
    "1",
    "0",
  ]);
  await expect(cellsOf(stops.filter({ hasText: "Credential" }))).toHaveText([
    "acme/a",
    "Credential rejected",
    "1",
    "0",
    "1~",
  ]);
  const second = panelRows(page, "Reach by attempt").nth(1);
  await expect(cellsOf(second)).toHaveText(["Attempt 2", "2", "1", "0", "50.0%"]);

  await second.getByRole("link", { name: "Attempt 2" }).click();
  await expect(listRows(page)).toHaveCount(2);
  await page.goBack();
  await page.getByRole("link", { name: "Retried too soon" }).click();
  await expect(listRows(page)).toHaveAttribute("data-dispatch", "hasty");
});

test("a leg's attempts fail more often than its dispatches, and its table sorts", async ({ page, project }) => {
  await project.send(TRAFFIC);
  await project.open("/legs");
  const legs = panelRows(page, "Figures for each leg");
  await expect(cellsOf(legs.first())).toContainText(["acme/a", "6", "83.3%", "50.0%", "1", "5", "0", "0"]);
  await expect(cellsOf(panelRows(page, "Fallback routes"))).toHaveText(["acme/a", "acme/b", "1", "100%", "0"]);

  await expect(page.getByRole("list", { name: "Latency of each leg" }).getByRole("listitem").first()).toContainText(
    "p50 100 ms",
  );

  await page.getByRole("button", { name: "Failed", exact: true }).click();
  await expect(page).toHaveURL(/legs.sort=/);
  await page.reload();
  await expect(legs.getByRole("rowheader")).toHaveText(["acme/b", "acme/a"]);
});
