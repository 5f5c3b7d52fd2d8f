import { Webhook } from "standardwebhooks";
import { expect, it, onTestFinished } from "vitest";
import { DAY_MS, MINUTE_MS } from "@/lib/base/units";
import { checkAlerts } from "@/lib/server/alerts/check";
import { sendDue } from "@/lib/server/alerts/outbox";
import { calls, FAILED, startReceiver } from "../../support/alerts";
import { callHandler, context, onEachDatabase } from "../../support/api";

const WHEN = { metric: "failure_rate", above: 0.2, over: "1m" };
const SECRET_PATH = "/services/T01/B02/very-secret";

onEachDatabase((api) => {
  const send = (afterMs = 0) => sendDue(api.db, context.webhookGuard, () => Date.now() + afterMs);
  const deliveries = async () => (await api.get("alerts/history")).rows.flatMap((firing) => firing.deliveries);

  /** A rule that is firing, with a notice in the outbox. */
  async function firing(answer, { format = "json", name = "failing", fields = {}, when = WHEN } = {}) {
    await api.sql`delete from alerts`;
    const receiver = await startReceiver(answer);
    onTestFinished(receiver.stop);
    await api.ingest(calls(3, Date.now(), { ...FAILED, ...fields }));
    const alert = await api.post("alerts", { name, when, notify: [{ url: receiver.url + SECRET_PATH, format }] });
    return { receiver, alert };
  }

  it("signs a notice, and shows the URL and the secret in no later reply", async () => {
    const { receiver, alert } = await firing();
    await send();
    const [{ url, body, headers }] = receiver.requests;
    expect(url).toBe(SECRET_PATH);
    const notice = new Webhook(alert.notify[0].secret).verify(body, headers);
    expect(notice).toMatchObject({ status: "firing", name: "failing", value: 1 });
    expect(notice.link).toMatch(
      new RegExp(`^http://127.0.0.1/dispatches\\?project=${api.project}&outcome=failed&from=`),
    );

    const path = `alerts/${alert.id}`;
    const kept = await api.ok("PATCH", path, { name: "renamed", notify: [{ id: alert.notify[0].id }] });
    expect(kept.notify).toEqual([{ id: alert.notify[0].id, format: "json", url: "http://127.0.0.1/…", problem: null }]);
    expect(await api.post(`${path}/test`)).toEqual({ rows: [{ webhook_id: alert.notify[0].id, problem: null }] });
    const test = receiver.requests[1];
    expect(new Webhook(alert.notify[0].secret).verify(test.body, test.headers)).toMatchObject({ test: true });
    const replies = [
      alert.notify[0].url,
      kept,
      await api.get("alerts"),
      await deliveries(),
      await api.ok("DELETE", path),
    ];
    expect(JSON.stringify(replies)).not.toMatch(/very-secret|whsec_/);
  });

  it("retries under one id, obeys Retry-After, and holds a resolution back behind its firing", async () => {
    const { receiver } = await firing((count) => [[503], [429, { "retry-after": "600" }]][count] ?? [200]);
    await send();
    for (const minutes of [2, 4.5]) await checkAlerts(context, undefined, () => Date.now() + minutes * MINUTE_MS);
    expect((await api.get("alerts")).rows).toMatchObject([
      { state: "ok", notify: [{ problem: "The receiver answered 503." }] },
    ]);

    const sent = [];
    for (const minutes of [0, 5, 14, 16, 16, 60]) sent.push(await send(minutes * MINUTE_MS));
    expect(sent).toEqual([0, 1, 0, 1, 1, 0]);
    expect(receiver.requests.map(({ json }) => json.status)).toEqual(["firing", "firing", "firing", "resolved"]);
    expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
    expect(await deliveries()).toMatchObject([
      { state: "delivered", attempts: 3, problem: null },
      { state: "delivered", attempts: 1 },
    ]);
  });

  it("resolves a firing when its rule is changed or paused, for the webhooks that heard of it", async () => {
    const { receiver, alert } = await firing();
    const notify = [{ id: alert.notify[0].id }, { url: `${receiver.url}/added` }];
    await api.ok("PATCH", `alerts/${alert.id}`, { name: "only renamed", when: WHEN, notify });
    await api.ok("PATCH", `alerts/${alert.id}`, { when: { metric: "dispatches", above: 1, over: "1h" } });
    await api.ok("PATCH", `alerts/${alert.id}`, { paused: true });
    while (await send());
    const heardBy = (path) =>
      receiver.requests.filter(({ url }) => url === path).map(({ json }) => `${json.status} ${json.value}`);
    expect(heardBy(SECRET_PATH)).toEqual(["firing 1", "resolved null", "firing 3", "resolved null"]);
    expect(heardBy("/added")).toEqual(["firing 3", "resolved null"]);
  });

  it("gives up after a day, and says why without the reply's body", async () => {
    await firing(() => [500]);
    await send();
    expect(await deliveries()).toMatchObject([{ state: "pending", attempts: 1 }]);
    await send(DAY_MS);
    expect(await deliveries()).toMatchObject([{ state: "failed", attempts: 2, problem: "The receiver answered 500." }]);
  });

  it("follows no redirect", async () => {
    const { receiver } = await firing(() => [307, { location: "/elsewhere" }]);
    await send();
    expect(receiver.requests).toHaveLength(1);
    expect(await deliveries()).toMatchObject([{ state: "failed", problem: expect.stringContaining("not followed") }]);
  });

  it("keeps people's text as text in Slack", async () => {
    const [name, tags] = ["<!channel> *now*", { team: "<https://evil.example|click> & co" }];
    const { receiver } = await firing(undefined, {
      format: "slack",
      name,
      fields: { tags },
      when: { ...WHEN, per: "tag.team" },
    });
    await send();
    const [{ text, mrkdwn, blocks }] = receiver.taken();
    expect([mrkdwn, blocks[0].text.type]).toEqual([false, "plain_text"]);
    expect(text).toContain(
      "&lt;!channel&gt; *now*\nFailure rate of dispatches for team &lt;https://evil.example|click&gt; &amp; co is 100%",
    );
    expect(text + blocks[0].text.text).not.toMatch(/[<>]/);
    expect(blocks[1].text.text).toMatch(/^<http:\/\/127\.0\.0\.1\/dispatches\?[^<>|]+\|See the dispatches>$/);
  });

  it("restores alerts paused, with their secrets and history, and no notice", async () => {
    const { receiver, alert } = await firing();
    await api.ok("PUT", "policies/checkout", { policy: { max_retries: 3 } });
    const backup = await callHandler(new Request(`http://127.0.0.1/api/v1/backup?project=${api.project}`));
    const file = new Uint8Array(await backup.arrayBuffer());
    await api.post("alerts", { name: "since the backup", when: WHEN });

    const { rows } = await api.post("restore?replace=true", file);
    expect(rows).toMatchObject([{ alerts: 1, policy_versions: 1, discards: { alerts: 1, policy_versions: 0 } }]);
    await checkAlerts(context);
    expect([await send(), (await api.get("alerts")).rows.map(({ state }) => state)]).toEqual([0, ["paused"]]);
    expect((await api.get("alerts/history")).rows).toHaveLength(1);
    expect(await api.get("policies/checkout")).toMatchObject({ version: 1, policy: { max_retries: 3 } });

    await api.post(`alerts/${alert.id}/test`);
    const [{ body, headers }] = receiver.requests;
    expect(new Webhook(alert.notify[0].secret).verify(body, headers).name).toBe("failing");
  });

  it.each([
    [{ when: { ...WHEN, above: 20 } }, "when.above: expected a share under 1: 0.2 is 20%."],
    [{ when: { ...WHEN, below: 0.1 } }, "when.above: expected either above or below."],
    [{ when: { ...WHEN, over: "5 minutes" } }, "when.over: expected from 10s to 31d, or day or month."],
    [
      { when: { ...WHEN, over: "day", tz: "Mars/Olympus" } },
      'when.tz: expected an IANA time zone such as Asia/Kolkata, got "Mars/Olympus".',
    ],
    [
      { when: { ...WHEN, over: "day", tz: "IST" } },
      'when.tz: expected an IANA time zone such as Asia/Kolkata, got "IST".',
    ],
    [{ when: { ...WHEN, per: "session" } }, "when.per: expected leg or tag.KEY."],
    [{ when: { finding: "outage", above: 1 } }, "when.above: not a setting of a rule that follows a finding."],
    [{ filter: { from: "2026-01-01T00:00:00Z" } }, "filter.from: a rule follows new traffic, so it cannot have this."],
    [{ filter: { outcome: "fine" } }, 'outcome: expected one of ok, failed, cancelled, open, got "fine".'],
    [
      { notify: [{ url: "file:///very-secret" }] },
      "notify: expected a url like https://hooks.example.com/x, or a webhook's id.",
    ],
    [{ name: " " }, "name: expected text, got nothing."],
  ])("refuses %j, and says why", async (fault, detail) => {
    const { status, body } = await api.call("POST", "alerts", { name: "a rule", when: WHEN, ...fault });
    expect([status, body.detail, (await api.get("alerts")).rows]).toEqual([400, detail, []]);
  });

  it("keeps to 100 rules and 1,000 past firings", async () => {
    const { alert } = await firing();
    await api.sql`
      insert into firings (project_id, id, alert_id, subject, fired_at, sentence, filter, resolved_at)
      select project_id, n, id, '{}', now() - n * interval '1 day', '', '{}', now() - interval '1 day'
      from alerts, generate_series(1, 1005) as n`;
    await api.post("alerts", { name: "second", when: WHEN });
    expect((await api.get("alerts/history")).rows).toHaveLength(1002);

    await api.sql`
      insert into alerts (project_id, id, name, filter, condition, notify, origin, paused, created_at, saved_at, at_least)
      select project_id, n, name, filter, condition, '[]', origin, true, now(), now(), false
      from alerts, generate_series(1, 98) as n where id = ${alert.id}`;
    expect((await api.call("POST", "alerts", { name: "one more", when: WHEN })).status).toBe(409);
  });
});
