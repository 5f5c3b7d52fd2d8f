// Only servers of our own are dialled. Every other address is judged, and never connected to.

import ipaddr from "ipaddr.js";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { guardedLookup, isAllowed } from "@/lib/server/alerts/guard";
import { maskedUrl, newWebhook, post } from "@/lib/server/alerts/webhook";
import { readSettings } from "@/lib/server/settings";
import { startReceiver } from "../../support/alerts";

const CLOSED = { allowed: [] };
const LOOPBACK = [ipaddr.parseCIDR("127.0.0.0/8")];
const REFUSED = /private, loopback or link-local.*LEGWORK_WEBHOOK_NETWORKS/;
const answering =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));

afterEach(() => vi.unstubAllEnvs());

it.each([
  ...["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.31.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"],
  ...["::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::1"],
])("refuses %s", (address) => expect(isAllowed(address, CLOSED)).toBe(false));

it.each(["93.184.215.14", "2606:2800:21f::1"])("allows %s", (address) => expect(isAllowed(address, CLOSED)).toBe(true));

it.each(["localhost", "127.1", "0x7f.0.0.1", "2130706433", "[::ffff:127.0.0.1]"])(
  "refuses to save http://%s",
  (host) => {
    expect(() => newWebhook({ url: `http://${host}/x`, format: "json" }, CLOSED)).toThrow(REFUSED);
  },
);

it("hands the socket only the allowed addresses of a name", async () => {
  const lookup = guardedLookup({ ...CLOSED, resolve: answering("10.0.0.1", "93.184.215.14", "::1") });
  const found = await new Promise((resolve) =>
    lookup("hooks.test", { all: true }, (_, addresses) => resolve(addresses)),
  );
  expect(found).toEqual([{ address: "93.184.215.14", family: 4 }]);
});

it("judges the address at each connection, whatever was allowed when the webhook was saved", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const resolve = vi.fn(answering("127.0.0.1"));
  const byName = newWebhook({ url: receiver.url.replace("127.0.0.1", "hooks.test"), format: "json" }, CLOSED);
  const byAddress = newWebhook({ url: receiver.url, format: "json" }, { allowed: LOOPBACK });

  for (const webhook of [byName, byAddress]) {
    expect(await post(webhook, "id", "{}", { ...CLOSED, resolve })).toEqual({
      message: expect.stringMatching(REFUSED),
    });
  }
  expect(receiver.requests).toEqual([]);
  resolve.mockClear();
  expect(await post(byName, "id", "{}", { allowed: LOOPBACK, resolve })).toBeNull();
  expect([receiver.requests.length, resolve.mock.calls.length]).toEqual([1, 1]);
});

it("guards a server that has a password, but for the networks that its operator lists", () => {
  const allows = (address) => isAllowed(address, readSettings("127.0.0.1").webhookGuard);
  expect(allows("10.0.0.1")).toBe(true);
  vi.stubEnv("LEGWORK_ADMIN_PASSWORD", "a password for the tests");
  expect(allows("10.0.0.1")).toBe(false);
  vi.stubEnv("LEGWORK_WEBHOOK_NETWORKS", "10.0.0.0/24, ::1");
  expect(["10.0.0.1", "10.0.1.1", "::1"].map(allows)).toEqual([true, false, true]);
  vi.stubEnv("LEGWORK_WEBHOOK_NETWORKS", "intranet");
  expect(() => allows("10.0.0.1")).toThrow("intranet is neither");
});

it("masks a secret in a URL's host, user, path or query", () => {
  expect(maskedUrl("https://me:secret@secret.m.pipedream.net:8443/secret?token=secret")).toBe(
    "https://…pipedream.net/…",
  );
});
