import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { RecordingProxy } from "@/lib/client/proxy/proxy";
import { Upstream } from "@/lib/client/proxy/upstream";
import { startProvider } from "../provider";
import { listen, startInbox } from "../servers";

export const CHAT = { model: "a", messages: [{ role: "user", content: "a confidential prompt" }] };
export const AT_ONCE = { preset: "openai-6", backoff: { initial_ms: 1 } };

/** Gives each test an inbox, and proxies that send to it. */
export function useProxies() {
  let started;
  const rig = {
    /** `upstreams` maps each name to an address, or to `[address, fallbackKey]`. */
    async proxy(upstreams, options = {}) {
      const list = Object.entries(upstreams).map(([name, to]) => {
        const [url, key] = [to].flat();
        return new Upstream(name, new URL(url), key);
      });
      const onError = ({ message }) => rig.errors.push(message);
      const policy = options.policy && { current: { policy: options.policy } };
      const proxy = new RecordingProxy({ url: rig.inbox.url, key: "", upstreams: list, onError, ...options, policy });
      started.proxies.push(proxy);
      return proxy.listen(0);
    },
    /** A script behind a proxy, and a function that posts a chat to it. */
    async scripted(steps, options) {
      const script = rig.provider.script(...steps);
      const baseURL = `${await rig.proxy({ openai: script.baseURL }, options)}/openai`;
      return {
        ...script,
        baseURL,
        chat: (more, init) => post(`${baseURL}/chat/completions`, { ...CHAT, ...more }, init),
      };
    },
    /** A server of the test's own, which is stopped after it. */
    async server(handle) {
      started.servers.push(await listen(handle));
      return started.servers.at(-1).url;
    },
    /** Closes the proxies, and gives all that they sent. */
    async receipts() {
      await Promise.all(started.proxies.splice(0).map((proxy) => proxy.close(0)));
      return rig.inbox.records();
    },
    statuses: async () => (await rig.receipts()).map(({ attempts }) => attempts.map(({ status }) => status)),
  };
  beforeAll(async () => {
    rig.provider = await startProvider({ asOpenAi: true });
  });
  beforeEach(async () => {
    Object.assign(rig, { inbox: await startInbox(), errors: [] });
    started = { proxies: [], servers: [rig.inbox] };
  });
  afterEach(() => rig.receipts().then(() => Promise.all(started.servers.map((server) => server.stop()))));
  afterAll(() => rig.provider.stop());
  return rig;
}

export function post(url, body, init = {}) {
  return fetch(url, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body), ...init });
}
