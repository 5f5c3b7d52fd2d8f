import { receipt } from "../support/samples";
import { expect, listRows, minutesAgo, panelRows, test, tile } from "./fixtures";

const usage = { input_tokens: 1_000_000, output_tokens: 500_000 };

function call(id, fields, attempt) {
  const attempts = [{ settlement: "ok", latency_ms: 100, ...attempt }];
  return receipt(id, { started_at: minutesAgo(5), provider: "acme", model: "known", attempts, ...fields });
}

test("setting a price from an unpriced row changes the totals", async ({ page, project }) => {
  await project.send([call("a", {}, { cost_usd: 1 }), call("b", { model: "mystery" }, { usage })]);
  await project.open("/spend");
  await expect(tile(page, "Known").getByRole("link")).toHaveText("at least $1.00");
  await expect(tile(page, "Unpriced").getByRole("link")).toHaveText("1");

  await panelRows(page, "Unknown spend").getByRole("button", { name: "Set a price" }).click();
  const dialog = page.getByRole("dialog", { name: "Set a price" });
  await expect(dialog.getByLabel("Provider")).toHaveValue("acme");
  await expect(dialog.getByLabel("Model")).toHaveValue("mystery");
  await expect(dialog.getByLabel("Input", { exact: true })).toBeFocused();
  for (const key of ["2", "Tab", "8", ".", "5", "Enter"]) await page.keyboard.press(key);

  await expect(tile(page, "Known").getByRole("link")).toHaveText("$7.25");
  await expect(tile(page, "Unpriced").getByRole("link")).toHaveText("0");
  await expect(page.getByText("Priced mystery: 1 attempt repriced.")).toBeVisible();
  await expect(page.getByText("Nothing is unknown")).toBeVisible();
});

test("a price that lacks a rate opens with the rates it has", async ({ page, project, request }) => {
  await request.post(project.url("/api/v1/prices"), { data: { model: "mystery", input: 2, output: 8 } });
  await project.send([call("b", { model: "mystery" }, { usage: { ...usage, cache_read_input_tokens: 1_000_000 } })]);
  await project.open("/spend");
  await expect(tile(page, "Known").getByRole("link")).toHaveText("at least $6.00");

  await page.getByRole("button", { name: "Set a price" }).click();
  await expect(page.getByRole("dialog").getByLabel("Output", { exact: true })).toHaveValue("8");
  await page.getByRole("dialog").getByLabel("Cache read").fill("0.25");
  await page.keyboard.press("Enter");
  await expect(tile(page, "Known").getByRole("link")).toHaveText("$6.25");
});

test("a missing audio rate is asked for beside the catalogue's others", async ({ page, project }) => {
  const audio = { prompt_tokens: 2_000_000, prompt_tokens_details: { audio_tokens: 1_000_000 }, completion_tokens: 0 };
  await project.send([call("b", { provider: "openai", model: "gpt-4o-audio-preview" }, { usage: audio })]);
  await project.open("/spend");
  await page.getByRole("button", { name: "Set a price" }).click();
  await expect(page.getByLabel("Audio input")).toBeFocused();
  await page.keyboard.type("40");
  await expect(page.getByRole("dialog")).toContainText("goes from $2.50 to $42.50. Unpriced: 1 now, 0 after.");
  await page.keyboard.press("Enter");
  await expect(tile(page, "Known").getByRole("link")).toHaveText("$42.50");
});

test("a tier is priced from its attempt, and that is undone in Settings", async ({ page, project }) => {
  await project.send([call("b", { provider: "openai", model: "gpt-5" }, { usage, service_tier: "scale" })]);
  await project.open("/dispatches/b");
  await page.getByRole("button", { name: "Price the tier" }).click();
  await page.getByLabel("Times the standard price").fill("0.8");
  await expect(page.getByRole("dialog")).toContainText("goes from unknown to $5.00");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Rates for service_tier=scale")).toBeVisible();

  await project.open("/settings");
  await page.getByRole("button", { name: "Undo the declaration about service_tier=scale" }).click();
  await expect(page.getByRole("dialog")).toContainText("goes from $5.00 to unknown");
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expect(page.getByText("Undid the declaration. The cost of 1 attempt changed.")).toBeVisible();
});

test("a refused price says why, and keeps what was typed", async ({ page, project, troubles }) => {
  await project.send([call("b", { model: "mystery" }, { usage })]);
  await project.open("/spend");
  await expect(tile(page, "Known").getByRole("link")).toHaveText("unknown");
  await page.getByRole("button", { name: "Set a price" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Input", { exact: true }).fill("2");
  await dialog.getByLabel("Output", { exact: true }).fill("3");
  await dialog.getByLabel("In force from").fill("last week");
  await expect(dialog).toContainText("effective_from");
  await dialog.getByRole("button", { name: "Save the price" }).click();
  await expect(dialog.getByRole("alert")).toContainText("effective_from");
  await expect(dialog.getByLabel("Output", { exact: true })).toHaveValue("3");

  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Set a price" })).toBeFocused();
  // The preview is refused too.
  expect(troubles.splice(0).filter((trouble) => !trouble.includes("400"))).toEqual([]);
});

test("two arms compare side by side, in a URL that can be shared", async ({ page, project }) => {
  await project.send([
    call("a", { tags: { arm: "control" } }, { cost_usd: 1 }),
    call("b", { tags: { arm: "control" } }, { cost_usd: 2 }),
    call("c", { tags: { arm: "trial" } }, { cost_usd: 0.5 }),
  ]);
  await project.open("/spend");
  await page.getByRole("button", { name: "Tag", exact: true }).click();
  await page.getByRole("menuitemcheckbox", { name: "arm" }).click();
  const charts = page.getByRole("list", { name: "Charts" }).getByRole("listitem");
  await expect(charts.getByRole("link")).toHaveText(["$3.00", "$0.50"]);
  await expect(charts.filter({ hasText: "own scale" })).toContainText(["trial"]);

  await page.getByLabel("Chart control").click();
  await expect(page).toHaveURL(/compare=trial/);
  await page.reload();
  await expect(charts.getByRole("link")).toHaveText(["$0.50"]);
  await panelRows(page, "Spend side by side").getByRole("link", { name: "control" }).click();
  await expect(listRows(page)).toHaveCount(2);
});

test("a panel that fails says so, and comes back on a retry", async ({ page, project, troubles }) => {
  await project.send([call("a", {}, { cost_usd: 1 })]);
  await page.route(
    "**/api/v1/spend?*",
    (route) => route.fulfill({ status: 503, json: { detail: "The database is away." } }),
    { times: 1 },
  );
  await project.open("/spend");
  const panel = page.getByRole("region", { name: "What is unknown, and why" });
  await expect(panel.getByRole("alert")).toContainText("The database is away.");
  await panel.getByRole("button", { name: "Retry" }).click();
  await expect(panel).toContainText("Nothing is unknown");
  expect(troubles.splice(0)).toEqual([expect.stringContaining("503")]);
});

test("a jump between releases leads to why spend changed, and spend is a table by week", async ({ page, project }) => {
  const release = (name, minutes, input_tokens) =>
    Array.from({ length: 20 }, (_, n) =>
      call(
        `${name}-${n}`,
        { provider: "openai", model: "gpt-5", started_at: minutesAgo(minutes), tags: { release: name } },
        { usage: { input_tokens, output_tokens: 0 } },
      ),
    );
  await project.send([...release("1.9", 2 * 24 * 60, 40_000), ...release("1.10", 5, 120_000)]);
  await project.open("/findings");
  await page.getByRole("link", { name: "Why did spend change?" }).click();
  await expect(page.getByRole("region", { name: "Why did spend change?" })).toContainText("+$2.00from $1.00 to $3.00");
  await expect(panelRows(page, "Causes of the change").nth(1)).toContainText(/Tokens.*\+\$2\.00.*40,000 → 120,000/);

  for (const name of ["Week", "Table"]) await page.getByRole("button", { name, exact: true }).click();
  await expect(panelRows(page, "Spend by period")).toContainText([/^Week of .*\$3\.00/]);
});
