import { randomUUID } from "node:crypto";
import { test as base, expect } from "@playwright/test";

export { expect };

export const test = base.extend({
  /** A project that only this test uses. */
  project: async ({ page, request }, use) => {
    const name = `test-${randomUUID().slice(0, 8)}`;
    const url = (path) => `${path}${path.includes("?") ? "&" : "?"}project=${name}`;
    await use({
      name,
      url,
      open: (path) => page.goto(url(path)),
      async send(records) {
        const data = typeof records === "string" ? records : JSON.stringify(records);
        const response = await request.post(url("/api/v1/ingest"), { data: Buffer.from(data) });
        expect(await response.json()).toMatchObject({ rejected: 0 });
      },
    });
  },

  /**
   * Every test fails on what it leaves in this list: a console error, a crash, a dialog, a request to another host or a
   * violation of the content security policy.
   */
  troubles: [
    async ({ page, baseURL }, use) => {
      const troubles = [];
      page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
      page.on("pageerror", (error) => troubles.push(error.message));
      page.on("dialog", (dialog) => {
        troubles.push(`A dialog opened: ${dialog.message()}`);
        return dialog.dismiss();
      });
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== baseURL) troubles.push(`A request to ${request.url()}`);
      });
      // The browser logs nothing about a refused `eval` whose error is caught.
      await page.addInitScript(() => {
        document.addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI, sourceFile }) =>
          console.error(`The policy's ${effectiveDirective} blocked ${blockedURI} in ${sourceFile}`),
        );
      });
      await use(troubles);
      expect(troubles).toEqual([]);
    },
    { auto: true },
  ],
});

export function goTo(page, screen) {
  return page.getByRole("navigation").getByRole("link", { name: screen }).click();
}

export function listRows(page) {
  return page.getByRole("region", { name: "Dispatch list" }).locator("tbody tr");
}

/** The value under a label in a description list. */
export function fact(scope, label) {
  return scope.locator(`dt:text-is("${label}") + dd, dt:has(:text-is("${label}")) + dd`);
}

export function figure(page, label) {
  return page.getByRole("list", { name: "Figures" }).getByRole("listitem", { name: label, exact: true });
}

export function minutesAgo(minutes) {
  return new Date(Date.now() - minutes * 60_000).toISOString();
}

/** The rows of the table that has this label. */
export function panelRows(page, label) {
  return page.getByRole("region", { name: label, exact: true }).locator("tbody tr");
}

export function tile(scope, label) {
  return scope.getByRole("listitem", { name: label, exact: true });
}
