import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { maskedError } from "@/lib/core/ledger/secrets";
import type { Context } from "@/lib/server/context";
import { overloaded } from "@/lib/server/process/capacity";
import { log } from "@/lib/server/process/log";
import { addressOf } from "./address";
import { problem, problemFor } from "./problem";
import { setSecurityHeaders } from "./security-headers";

const MAX_IN_FLIGHT = 256;

/** A body that stops arriving for this long gives up its place. */
const STALL_MS = 30_000;
/** Closing at once on a body that is still coming would reset the connection before its sender had read the reply. */
const LINGER_MS = 2000;

type DoorSettings = Pick<Context, "proxies" | "replies"> & { dev: boolean };

/** What every request passes through first: the log, security headers, and limits on requests in flight. */
export function frontDoor(app: RequestListener, { dev, proxies, replies }: DoorSettings): RequestListener {
  const inFlight = new Set<ServerResponse>();

  function isFull(): boolean {
    if (inFlight.size <= MAX_IN_FLIGHT) return false;
    // A pipelined request's response is never told that its connection closed before its turn.
    for (const response of inFlight) if (response.req.socket.destroyed) inFlight.delete(response);
    return inFlight.size > MAX_IN_FLIGHT;
  }

  return (incoming, response) => {
    inFlight.add(response);
    response.once("close", () => inFlight.delete(response));
    response.once("finish", () => replies.set(response.statusCode, (replies.get(response.statusCode) ?? 0) + 1));
    logWhenDone(incoming, response, proxies);
    dropUnfinishedBody(incoming, response);
    setSecurityHeaders(incoming, response, dev);
    if (isFull()) return send(problemFor(overloaded()), response);
    const isPath = incoming.url?.startsWith("/") && URL.canParse(`http://legwork${incoming.url}`);
    return isPath ? app(incoming, response) : send(problem(400, "The request's target is no path."), response);
  };
}

export async function send(reply: Response, response: ServerResponse): Promise<void> {
  if (response.headersSent) response.destroy();
  else response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
}

function dropUnfinishedBody(incoming: IncomingMessage, response: ServerResponse): void {
  const { socket } = incoming;
  const dropIfUnfinished = () => incoming.complete || socket.destroy();
  response.setTimeout(STALL_MS, dropIfUnfinished);
  const deadline = setTimeout(dropIfUnfinished, bodyTimeMs(incoming));
  response.once("close", () => clearTimeout(deadline));
  // Ahead of Node's own listener, which closes the socket at once if the sender asked for `Connection: close`.
  response.prependOnceListener("finish", () => {
    if (incoming.complete) return;
    socket.destroySoon = () => incoming.once("end", () => socket.end());
    incoming.removeAllListeners("readable").removeAllListeners("data").resume();
    setTimeout(dropIfUnfinished, LINGER_MS).unref();
  });
}

/** How long a body may trickle in. Anyone may send a login, and a backup may be of any size. */
function bodyTimeMs({ url = "" }: IncomingMessage): number {
  const [path] = url.split("?", 1);
  if (path === "/api/v1/login") return 10_000;
  return path === "/api/v1/restore" ? 86_400_000 : 300_000;
}

/** No query and no header is logged: they may hold keys, or what someone searched for. */
function logWhenDone(incoming: IncomingMessage, response: ServerResponse, proxies: number): void {
  const [{ method, url = "" }, address] = [incoming, addressOf(incoming, proxies)];
  const startedAt = performance.now();
  response.once("close", () => {
    const status = response.headersSent ? response.statusCode : null;
    const level = status !== null && status >= 400 ? "warn" : "debug";
    if (!log.isLevelEnabled(level)) return;
    const path = maskedError(url.split("?", 1).join());
    log[level]({ method, path, status, address, duration_ms: Math.round(performance.now() - startedAt) }, "request");
  });
}
