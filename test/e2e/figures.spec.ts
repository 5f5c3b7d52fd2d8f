import { SCREENS } from "@/components/shared/filter/paths";
import { formatCount, formatDuration, formatUsd } from "@/lib/base/numbers";
import { routedReceipts } from "../support/routes";
import { expect, test } from "./fixtures";

const PATHS = [
  ...SCREENS.map(({ path }) => `${path}?`).filter((path) => !/dispatches|import|settings|alerts|policies/.test(path)),
  "/spend?as=table&per=week&by=purpose&tag=release&",
  "/sessions/s-0?",
];
/** A count, an amount or a duration that is all of a text, or that a word or two describes. */
const FIGURE = /^(?:[a-z ]*?|.*: )(\$[\d,.]+|[\d,.]+ (?:ms|s|min)\b.*|\d[\d,]*)(?: [a-z ]+)?$/i;
const figureIn = (text) => text.trim().match(FIGURE)?.slice(1) ?? [];

/** Every link to the list that has figures, whichever code made it: in its text, or for a row's heading, in the row. */
async function linkedFigures(page) {
  await expect(page.locator("main h1, main h2, main table").first()).toBeAttached();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  const links = await page.locator('main a[href^="/dispatches?"]').evaluateAll((found) =>
    found.map((one) => {
      const cells = [...(one.closest("th")?.parentElement.querySelectorAll("td:not(:has(a))") ?? [])];
      const texts = one.closest("th")
        ? cells.map((cell) => cell.textContent).filter((text) => text !== "0")
        : [one.textContent];
      return { href: one.getAttribute("href"), texts };
    }),
  );
  return links.map((link) => ({ ...link, figures: link.texts.flatMap(figureIn) })).filter(({ figures }) => figures[0]);
}

/** Follows a link as a click would, which is several times as quick as loading the page. */
async function go(page, href) {
  await page.evaluate((to) => window.next.router.push(to), href);
  await page.waitForFunction((to) => location.href === new URL(to, location.href).href, href);
}

/** What the list shows as its totals after a link. */
async function totalsUnder(request, href) {
  const query = href.split("?")[1];
  const { dispatches, attempts, spend, waiting_ms } = await (await request.get(`/api/v1/summary?${query}`)).json();
  const roundedEitherWay = (format, value) => (value === null ? ["", ""] : [format(value), format(value, "down")]);
  return [
    formatCount(dispatches),
    formatCount(attempts),
    ...[spend.known_usd, spend.estimated_usd].flatMap((usd) => roundedEitherWay(formatUsd, usd)),
    ...roundedEitherWay(formatDuration, waiting_ms),
  ];
}

for (const filter of ["", "outcome=failed", "status=429"]) {
  test(`every linked figure opens what it counted, under ${filter || "no filter"}`, async ({
    page,
    project,
    request,
  }) => {
    const tagged = (record, index) => ({ ...record, tags: { release: `${index % 2}` } });
    await project.send(routedReceipts(Date.now() - 600_000).map(tagged));
    const links = [];
    await project.open("/import");
    await expect(page.getByText("Drop files here")).toBeVisible();
    for (const path of PATHS) {
      await go(page, project.url(path + filter));
      links.push(...(await linkedFigures(page)).map((link) => ({ ...link, path })));
    }
    expect(links.length).toBeGreaterThan(60);

    // The list's totals are one reply, so every link is checked against that, and one of each kind on the screen too.
    const [wrong, kinds] = [[], new Map()];
    const hrefs = [...new Set(links.map(({ href }) => href))];
    const known = new Map(await Promise.all(hrefs.map(async (href) => [href, await totalsUnder(request, href)])));
    const [name, value] = filter.split("=");
    for (const link of links) {
      const query = new URLSearchParams(link.href.split("?")[1]);
      const totals = known.get(link.href);
      const figure = link.figures.find((one) => totals.includes(one));
      if (!figure) wrong.push({ ...link, totals });
      // A session's page is about the whole session, and a finding carries the reader's filter inside its own.
      const isOwnFilter = query.has("finding") || link.path.startsWith("/sessions/");
      if (filter && query.getAll(name).join() !== value && !isOwnFilter) wrong.push({ ...link, widens: true });
      if (totals[0] !== "0") kinds.set(query.has("finding") || totals.indexOf(figure), { ...link, figure });
    }
    expect(wrong).toEqual([]);

    for (const { href, figure } of kinds.values()) {
      await go(page, href);
      const shown = page.getByRole("status").filter({ hasText: "dispatch" });
      await expect(
        shown.getByText(new RegExp(`(?<![\\d.,])${figure.replace(/[$.]/g, "\\$&")}(?![\\d.,])`)).first(),
      ).toBeVisible();
    }
  });
}
