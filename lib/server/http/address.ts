import type { IncomingMessage } from "node:http";
import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";

/**
 * Where a request came from. Each trusted proxy adds its peer to the end of `X-Forwarded-For`; whatever stands before
 * those is the caller's own claim.
 */
export function addressOf(request: IncomingMessage, proxies: number): string {
  const forwarded = String(request.headers["x-forwarded-for"] ?? "").split(",");
  const peer = request.socket.remoteAddress ?? "";
  const claimed = [...forwarded, peer].at(-1 - proxies)?.trim() ?? "";
  return networkOf(claimed) ?? networkOf(peer) ?? "unknown";
}

/** One machine is usually given a whole /64 of IPv6. */
function networkOf(text: string): string | null {
  if (isIPv4(text)) return text;
  if (!ipaddr.isValid(text)) return null;
  const address = ipaddr.process(text);
  return address.kind() === "ipv4" ? address.toString() : `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`)}/64`;
}
