import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LegworkError } from "@/lib/base/errors";
import { TIMED_OUT } from "@/lib/client/record/ending";
import { isSuccess } from "@/lib/client/record/listen";
import { apiAt } from "@/lib/client/record/request";
import { Scope } from "@/lib/client/record/scope";
import { createRuntime, type Runtime } from "@/lib/client/runtime";
import { reasonOf } from "@/lib/client/send/server";
import { within } from "@/lib/client/timers";
import type { Labels, LegworkOptions, Stats } from "@/lib/client/types";
import { type Call, callOf, type Route } from "./call";
import { type Answer, answer, Exchange, problem, unreachable } from "./exchange";
import { isFromWebPage, labelsOf } from "./headers";
import { passThrough, refuseUpgrade, tunnel } from "./pass-through";
import { type InForce, Policed } from "./policed";
import type { Upstream } from "./upstream";

/** A model's request is held in memory, to be read and to be sent again. No provider takes one this large. */
const MAX_BODY_BYTES = 128 * 2 ** 20;
const TOO_LARGE = problem(413, "request_too_large", "a request to a model may have at most 128 MiB");
const FLUSH_MS = 5000;

export interface ProxyOptions extends Pick<LegworkOptions, "url" | "key" | "project" | "onError"> {
  upstreams: readonly Upstream[];
  labels?: Labels;
  /** While it has a policy, the proxy does the retrying. */
  policy?: { readonly current: InForce | undefined };
}

/** Stands between a program and its providers, on loopback, and records the calls to models. It serves `/NAME/...`. */
export class RecordingProxy {
  private readonly runtime: Runtime;
  private readonly scope: Scope;
  private readonly policed: Policed;
  private readonly tunnels = new Set<Duplex>();
  // The caller has timeouts of its own, and closing an idle connection could fail the request that meets the close.
  private readonly server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, this.serve.bind(this));

  constructor(private readonly options: ProxyOptions) {
    const { url, key, project, onError, policy, upstreams } = options;
    this.runtime = createRuntime({ url, key, project, onError });
    this.scope = new Scope({}, this.runtime.outbox, "proxied");
    this.policed = new Policed(upstreams, this.runtime);
    if (policy?.current) this.policed.check(policy.current.policy);
    this.server.on("upgrade", this.upgrade.bind(this));
  }

  /** Returns its address. */
  async listen(port: number): Promise<string> {
    await once(this.server.listen(port, "127.0.0.1"), "listening").catch((error) => {
      throw new LegworkError("unavailable", `Cannot listen on port ${port} (${error.code}).`);
    });
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Gives calls under way `graceMs` to end, and sends what is left. `unsent` is what the server did not get. */
  async close(graceMs: number): Promise<Stats & { unsent: readonly string[] }> {
    const { server, runtime } = this;
    const closed = once(server.close(), "close");
    const closeIdle = setInterval(() => server.closeIdleConnections(), 20);
    await within(graceMs, closed);
    clearInterval(closeIdle);
    server.closeAllConnections();
    for (const socket of this.tunnels) socket.destroy();
    await closed;
    // A connection's `close` event, which cancels its attempt, comes a turn after the server's.
    await nextTurn();
    const stats = await runtime.outbox.flush(FLUSH_MS);
    for (const upstream of this.options.upstreams) upstream.close();
    return { ...stats, unsent: runtime.outbox.abandon() };
  }

  private serve(incoming: IncomingMessage, response: ServerResponse): void {
    this.handle(incoming, response).catch((error: unknown) => {
      const isInvalid = error instanceof LegworkError;
      if (!isInvalid) this.runtime.report(`A call failed inside the proxy (${reasonOf(error)}).`, error);
      if (response.headersSent) response.destroy();
      else answer(response, problem(isInvalid ? 400 : 500, "proxy_error", reasonOf(error)));
    });
  }

  private upgrade(incoming: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => socket.destroy()).on("close", () => this.tunnels.delete(socket));
    this.tunnels.add(socket);
    const route = this.routeOf(incoming);
    if ("status" in route) refuseUpgrade(socket, route);
    else {
      this.runtime.report("Calls inside a WebSocket are not recorded.");
      tunnel(route, incoming, socket, head);
    }
  }

  private routeOf({ url = "", headers }: IncomingMessage): Route | Answer {
    if (isFromWebPage(headers))
      return problem(403, "forbidden", "it serves programs on this machine, and no web pages");
    // Parsing resolves `..` before the name is read. A whole URL, as a forward proxy gets, has no name.
    const { pathname, search } = new URL(`http://proxy${url.startsWith("/") ? url : "/"}`);
    const { upstreams } = this.options;
    const upstream = upstreams.find(({ name }) => name === pathname.split("/")[1]);
    if (upstream) return { upstream, path: pathname.slice(upstream.name.length + 1), search };
    return problem(404, "not_found", `a path must start with ${upstreams.map(({ name }) => `/${name}/`).join(" or ")}`);
  }

  private async handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = this.routeOf(incoming);
    if ("status" in route) return answer(response, route);
    const api = incoming.method === "POST" ? apiAt(route.path) : undefined;
    if (api === "unread") this.runtime.report("A model call is not recorded: the proxy does not read its route.");
    if (!api || api === "unread") return passThrough(route, incoming, response);

    const hangUp = new AbortController();
    response.on("close", () => response.writableEnded || hangUp.abort());
    const body = await bodyOf(incoming);
    if (!body) return answer(response, TOO_LARGE);

    const call = callOf(api, route, incoming, body, labelsOf(incoming.headers, this.options.labels ?? {}));
    const { model } = call.request.leg;
    const inForce = this.options.policy?.current;
    if (inForce && model) return this.policed.serve(call, model, inForce, response, hangUp.signal);
    return this.forward(call, response, hangUp.signal);
  }

  /** Makes one request for one, and leaves retrying to the caller. */
  private async forward(call: Call, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const recording = { ...this.scope.record(call.request, call.labels), signal };
    const { attempt } = recording;
    signal.addEventListener("abort", () => attempt.ranOutOfTime && !attempt.head && attempt.end(TIMED_OUT));
    const exchange = await Exchange.open(call, recording).catch(() => undefined);
    if (!exchange) answer(response, unreachable(call.upstream.name, attempt.ending?.error));
    else if (isSuccess(exchange.status)) exchange.relay(response);
    else answer(response, await exchange.whole());
  }
}

/** Null as soon as it is known to be too large. It never resolves for a caller that hangs up first. */
function bodyOf(incoming: IncomingMessage): Promise<Buffer | null> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    if (Number(incoming.headers["content-length"]) > MAX_BODY_BYTES) return resolve(null);
    incoming.on("data", (bytes: Buffer) => {
      size += bytes.length;
      if (size > MAX_BODY_BYTES) resolve(null);
      else chunks.push(bytes);
    });
    incoming.on("end", () => resolve(Buffer.concat(chunks.splice(0))));
  });
}
