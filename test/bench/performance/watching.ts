import { monthlyBudget, STARTS } from "@/components/shared/alerts/rules";
import { send } from "./load";
import { medians, rounded } from "./printer";
import { seconds } from "./raw-load";
import { overview } from "./reads-overview";
import { mediansMs, totalMs } from "./reads-timing";
import { singlesRate } from "./singles";

/** Each metric as the editor first offers it, a budget, and an outage. */
const RULES = [...Object.values(STARTS), monthlyBudget(), { finding: "outage" }];
const SCRAPE_EVERY_MS = 1000;

const ms = async (work) => 1000 * (await seconds(work));
const scrape = (site) => send(site, "GET", "/metrics");

/** Runs `work` on a site that has the rules and is being scraped. */
async function watched(site, work) {
  const rules = [];
  for (const when of RULES) rules.push(JSON.parse(await send(site, "POST", "/api/v1/alerts", { name: "rule", when })));
  const scraping = setInterval(scrape, SCRAPE_EVERY_MS, site);
  const result = await work();
  clearInterval(scraping);
  for (const { id } of rules) await send(site, "DELETE", `/api/v1/alerts/${id}`);
  return result;
}

/** What alerts and `/metrics` cost, and what they take from other work. It adds to the large database. */
export async function measureWatching({ small, large, print, ...range }) {
  async function bySize(label, work, atMost) {
    const [value, baseline] = await mediansMs(...[large, small].map((site) => () => ms(() => work(site))));
    print.compare(label, { value, baseline, unit: "ms", atMost: large.client ? atMost : undefined });
  }

  print.heading(`Alerts and metrics at ${rounded(large.dispatches)}, against ${rounded(small.dispatches)}`);
  await bySize("A scrape", scrape, 2);
  await watched(large, () =>
    watched(small, () => bySize(`One check of ${RULES.length} rules`, (site) => site.checkAlerts())),
  );
  await bySize("A rule's preview", (site) => send(site, "POST", "/api/v1/alerts/preview", { when: RULES[0] }));

  async function figures(seed) {
    const rate = await singlesRate(large, seed, "default");
    await large.rollupsCurrent();
    const [overviewMs] = await mediansMs(() => totalMs(large, overview(range)));
    return { rate, overviewMs };
  }
  const { rate, overviewMs, watchedRate, watchedMs } = await medians(async (round) => {
    const { rate: watchedRate, overviewMs: watchedMs } = await watched(large, () => figures(700 + round));
    return { watchedRate, watchedMs, ...(await figures(710 + round)) };
  });
  print.heading("With those rules and a scrape a second, against without");
  print.compare("Single receipts", { value: watchedRate, baseline: rate, unit: "/s" });
  print.compare("The overview", { value: watchedMs, baseline: overviewMs, unit: "ms" });
}
