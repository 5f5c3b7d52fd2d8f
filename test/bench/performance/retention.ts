import { setTimeout as sleep } from "node:timers/promises";
import { topRateOf } from "./ingest";
import { perSecond, post, send } from "./load";
import { percentile } from "./printer";
import { seconds } from "./raw-load";
import { overview } from "./reads-overview";
import { totalMs } from "./reads-timing";
import { singles } from "./singles";
import { DAY_MS } from "./traffic";

const KEPT_DAYS = 29;
const BACKLOG_DAYS = 24;
const IDLE_SAMPLES = 40;
const PAUSE_MS = 50;

/** Retention deletes the oldest of the 30 days, while one client posts receipts and looks at the overview. */
export async function measureRetention(site, print) {
  const receipts = singles(800).values();
  async function p95sUntil(isDone) {
    const [posts, reads] = [[], []];
    do {
      posts.push(1000 * (await seconds(() => post(site, receipts.next().value))));
      reads.push(await totalMs(site, overview(site)));
      await sleep(PAUSE_MS);
    } while (!(await isDone(posts.length)));
    return [posts, reads].map((times) => percentile(times, 0.95));
  }
  async function expired(days) {
    const [{ count }] = await site.query(`
      select count(*)::int from dispatches where started_at < '${new Date(site.toMs - days * DAY_MS).toISOString()}'
        and project_id = (select id from projects where name = 'default')`);
    return count;
  }
  async function startRetention(days) {
    await send(site, "PATCH", "/api/v1/projects/default", { retention_days: days });
    await site.query("update chores set due_at = now() where name = 'retention'");
    const isDue = "select 1 from chores where name = 'retention' and due_at <= now()";
    while ((await site.query(isDue)).length > 0) await sleep(10);
  }

  const idleRate = await topRateOf(site, 810);
  await site.settle();
  const idle = await p95sUntil((samples) => samples >= IDLE_SAMPLES);
  const count = await expired(KEPT_DAYS);
  await startRetention(KEPT_DAYS);
  const began = performance.now();
  const busy = await p95sUntil(async (samples) => samples % 10 === 0 && (await expired(KEPT_DAYS)) === 0);
  print.heading("While retention deletes a day");
  print.figure("Dispatches deleted", { value: perSecond(count, began), unit: "/s" });
  print.compare("A lone receipt's p95, against idle", { value: busy[0], baseline: idle[0], unit: "ms" });
  print.compare("The overview's p95, against idle", { value: busy[1], baseline: idle[1], unit: "ms" });

  const backlog = await expired(BACKLOG_DAYS);
  await startRetention(BACKLOG_DAYS);
  const loadingFrom = performance.now();
  const rate = await topRateOf(site, 811);
  const deleted = perSecond(backlog - (await expired(BACKLOG_DAYS)), loadingFrom);
  await send(site, "PATCH", "/api/v1/projects/default", { retention_days: null });
  print.heading("Batches at the top rate, while retention has a backlog");
  print.compare("Receipts, against with no retention", { value: rate, baseline: idleRate, unit: "/s" });
  print.figure("Dispatches deleted", { value: deleted, unit: "/s" });
}
