// Two real processes on one PostgreSQL, a real Prometheus, and real time.

import { Webhook } from "standardwebhooks";
import { expect, it, onTestFinished } from "vitest";
import { calls, FAILED, startReceiver } from "../../support/alerts";
import { apiClient } from "../../support/api";
import { startProduct } from "../../support/product";
import { startPrometheus } from "../../support/prometheus";
import { MURMUR_TRACE, RODER_EVENTS, VAKYARTHA_LEDGER } from "../../support/samples";
import { freePort } from "../../support/scratch";
import { newDatabase } from "../../support/shared-postgres";

const PASSWORD = "correct horse battery";
const WITHIN_A_MINUTE = { timeout: 60_000, interval: 250 };

it("tells of an outage once, and of its end once, through refusals and a kill -9", { timeout: 180_000 }, async () => {
  const env = {
    DATABASE_URL: await newDatabase(),
    LEGWORK_ADMIN_PASSWORD: PASSWORD,
    LEGWORK_WEBHOOK_NETWORKS: "127.0.0.1",
    LEGWORK_PUBLIC_URL: "https://legwork.example.com",
  };
  const ports = [await freePort(), await freePort()];
  const startBoth = () => Promise.all(ports.map((port) => startProduct({ env, args: ["--port", String(port)] })));
  let products = await startBoth();
  onTestFinished(() => Promise.all(products.map((product) => product.stop())));
  const [a, b] = products.map(({ url }) => apiClient({ url, key: PASSWORD, project: "shop" }));
  const { key } = await a.post("keys", { scope: "read" });
  const prometheus = await startPrometheus(
    products.map(({ url }) => url),
    "shop",
    key,
  );
  onTestFinished(prometheus.stop);

  // It refuses the first attempt, and leaves the second hanging until its sender has been killed.
  const receiver = await startReceiver((count) => (count === 1 ? null : [count === 0 ? 503 : 200]));
  onTestFinished(receiver.stop);
  const when = { metric: "failure_rate", above: 0.2, over: "15s", min_dispatches: 20 };
  const notify = [{ url: `${receiver.url}/very-secret` }];
  const alert = await a.post("alerts", { name: "acme is failing", filter: { model: "acme-4" }, when, notify });
  await b.ingest([MURMUR_TRACE, RODER_EVENTS, VAKYARTHA_LEDGER].join("\n"));
  await Promise.all([a, b].map((api) => api.ingest(calls(15, Date.now(), FAILED))));

  await expect.poll(() => receiver.requests.length, WITHIN_A_MINUTE).toBe(2);
  await Promise.all(products.map((product) => product.crash()));
  const killed = products;
  products = await startBoth();
  const afterHealthyCalls = () => b.ingest(calls(2, Date.now())).then(() => receiver.taken().length);
  await expect.poll(afterHealthyCalls, WITHIN_A_MINUTE).toBe(2);

  const verified = receiver.requests.map(({ body, headers }) =>
    new Webhook(alert.notify[0].secret).verify(body, headers),
  );
  expect(verified.map(({ status }) => status)).toEqual(["firing", "firing", "firing", "resolved"]);
  expect(receiver.taken().map(({ status }) => status)).toEqual(["firing", "resolved"]);
  const link = new URL(receiver.taken()[0].link);
  expect([link.origin, (await a.summary(link.searchParams)).dispatches]).toEqual([env.LEGWORK_PUBLIC_URL, 30]);
  const delivered = [
    { state: "delivered", attempts: 3 },
    { state: "delivered", attempts: 1 },
  ];
  await expect.poll(() => b.get("alerts/history")).toMatchObject({ rows: [{ deliveries: delivered }] });
  const logs = [...killed, ...products].map((product) => product.output()).join();
  expect(logs).toContain("a notice was refused");
  expect(logs).not.toMatch(/very-secret|whsec_/);

  const { attempts, outcomes, settlements, stops, tokens, spend } = await a.summary();
  const inBoth = (value) => Object.fromEntries(ports.map((port) => [`127.0.0.1:${port}`, value]));
  await expect
    .poll(() => prometheus.query("sum by (instance) (legwork_attempts_total)"), WITHIN_A_MINUTE)
    .toEqual(inBoth(attempts));
  const by = (label, metric) => prometheus.query(`sum by (${label}) (max without (instance) (${metric}))`, label);
  const { open, ...ended } = outcomes;
  expect(await by("outcome", "legwork_dispatches_total")).toEqual(ended);
  expect(await prometheus.query("legwork_open_dispatches")).toEqual(inBoth(open));
  expect(await by("settlement", "legwork_attempts_total")).toEqual(settlements);
  expect(await by("stop", "legwork_stops_total")).toEqual(stops);
  expect(await by("kind", "legwork_tokens_total")).toEqual(tokens);
  const spent = await prometheus.query("sum by (instance) (legwork_spend_usd_total)");
  expect([Number(spend.known_usd) > 0, spent]).toEqual([true, inBoth(expect.closeTo(Number(spend.known_usd), 10))]);
  expect(await prometheus.query("sum by (instance) (resets(legwork_attempts_total[5m]))")).toEqual(inBoth(0));
});
