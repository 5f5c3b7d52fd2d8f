import { AxeBuilder } from "@axe-core/playwright";
import { MURMUR_TRACE, receipt } from "../support/samples";
import { expect, test } from "./fixtures";

const LONG = "accounts/fireworks/models/llama-v3p1-405b-instruct-with-a-very-long-fine-tune-suffix-0123456789";

const AWKWARD = receipt("awkward", {
  started_at: "2026-12-17T09:04:00Z",
  deadline_at: "2026-12-17T09:04:09Z",
  session_id: LONG,
  tags: { [LONG.slice(0, 40)]: LONG },
  model: LONG,
  attempts: [
    {
      settlement: "failed",
      status: 429,
      latency_ms: 120,
      retry_after_ms: 30_000,
      delay_ms: 900,
      error: "x".repeat(400),
    },
    { settlement: "unknown", reason: "retry" },
    {
      settlement: "ok",
      reason: "route_fallback",
      provider: "openai",
      model: "gpt-5",
      latency_ms: 4000,
      usage: { input_tokens: 1_200_000, output_tokens: 300 },
    },
  ],
});

const ONE_RETRY = `policy=${encodeURIComponent('{"max_retries":1}')}`;

/** Each screen's path, and text that shows once it has loaded. */
const SCREENS = {
  "first run": ["/import", "Drop files here"],
  overview: [`/?model=${LONG}&model=claude-sonnet-4-5`, "Failure rate"],
  dispatches: ["/dispatches", "Last leg"],
  sheet: ["/dispatches?open=awkward", "Answered by"],
  timeline: [`/dispatches/awkward?${ONE_RETRY}`, "What if murmur"],
  sessions: ["/sessions", "Last active"],
  session: [`/sessions/${encodeURIComponent(LONG)}`, "Known spend so far"],
  legs: ["/legs", "Answered there"],
  spend: ["/spend", "Per dispatch"],
  retries: ["/retries", "Requested wait"],
  simulator: [`/simulator?${ONE_RETRY}&policy={}&search=true`, "on the frontier"],
  findings: ["/findings", "See the dispatches"],
  settings: ["/settings", "No prices of its own"],
};

async function seriousViolations(page) {
  const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

function sidewaysScrollPx(page) {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}

for (const [name, [path, loadedText]] of Object.entries(SCREENS)) {
  test(`${name}: accessible in both themes, and no wider than a phone`, async ({ page, project }) => {
    await project.send(`${MURMUR_TRACE}\n${JSON.stringify(AWKWARD)}`);
    await project.open(path);
    await expect(page.getByText(loadedText).first()).toBeVisible();
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);

    for (const [colorScheme, background] of [
      ["light", "rgb(255, 255, 255)"],
      ["dark", "rgb(16, 16, 18)"],
    ]) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await expect(page.locator("body")).toHaveCSS("background-color", background);
      await page.setViewportSize({ width: 1440, height: 900 });
      expect(await seriousViolations(page)).toEqual([]);
      await page.setViewportSize({ width: 390, height: 844 });
      await expect.poll(() => sidewaysScrollPx(page)).toBe(0);
    }
    expect(await seriousViolations(page)).toEqual([]);
  });
}

test("menus and dialogs are accessible", async ({ page, project }) => {
  await project.send(MURMUR_TRACE);
  await project.open("/");
  await expect(page.getByText("Failure rate")).toBeVisible();
  for (const key of ["t", "f", "ControlOrMeta+k", "?"]) {
    await page.keyboard.press(key);
    await expect(page.getByRole("dialog")).toBeVisible();
    expect(await seriousViolations(page)).toEqual([]);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
  }
});

test("a chosen theme wins over the system's, and outlasts a reload", async ({ page, project }) => {
  await project.open("/");
  await expect(page.getByText("Send your first dispatch")).toBeVisible();
  await page.getByRole("button", { name: "Theme" }).click();
  await page.getByRole("menuitemcheckbox", { name: "dark" }).click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(16, 16, 18)");
});
