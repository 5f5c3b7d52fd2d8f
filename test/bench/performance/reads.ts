import { median } from "./printer";
import { seconds } from "./raw-load";

/**
 * - `database`: `postgres` or `embedded`.
 * - `small`, `large`: loaded, vacuumed sites (see `startSite`), each with its count of `dispatches`.
 * - `fromMs`, `toMs`: the 30 days that both cover, in the project `default`.
 * - `topRate`: the records a second at which `large` was loaded.
 * - `whileIngesting(site, { rate, maxSeconds, seed }, work)`: gives `{ result, rate }`. Each call needs its own seed.
 * - `print`: see `printer`.
 */
export async function measureReads({ small, large, fromMs, toMs, print }) {
  const range = new URLSearchParams({ from: new Date(fromMs).toISOString(), to: new Date(toMs).toISOString() });
  async function totalsMs(site) {
    const times = [];
    while (times.length < 5)
      times.push(await seconds(async () => (await fetch(`${site.url}/api/v1/summary?${range}`)).json()));
    return 1000 * median(times);
  }
  print.heading("Reads, the large size against the small");
  print.compare("Totals", { value: await totalsMs(large), baseline: await totalsMs(small), unit: "ms", atMost: 2 });
}
