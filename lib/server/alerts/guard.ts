// Whoever has an admin key can make the server send a request. On a shared server, that must not reach its own network.

import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { LegworkError } from "@/lib/base/errors";

export type Network = ReturnType<typeof ipaddr.parseCIDR>;

export interface Guard {
  /** The networks that may be reached besides the public internet. Null allows every address. */
  allowed: readonly Network[] | null;
  resolve?(host: string): Promise<{ address: string; family: number }[]>;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export function isAllowed(text: string, { allowed }: Guard): boolean {
  if (allowed === null) return true;
  const address = ipaddr.process(text);
  const isIn = (network: Network) => address.kind() === network[0].kind() && address.match(network);
  const isPublic = address.range() === "unicast" && (address.kind() === "ipv4" || isIn(GLOBAL_IPV6));
  return isPublic || allowed.some(isIn);
}

/** Node looks up no address that is written out, so this must be asked before any request. */
export function refuseLiteral({ hostname }: URL, guard: Guard): void {
  const address = hostname === "localhost" ? "127.0.0.1" : hostname.replace(/^\[|\]$/g, "");
  if (isIP(address) && !isAllowed(address, guard)) throw refusal();
}

/** The socket connects to the very addresses that were judged, so a name cannot change in between. */
export function guardedLookup(guard: Guard): LookupFunction {
  const { resolve = (host) => lookup(host, { all: true }) } = guard;
  return (host, { all }, done) => {
    resolve(host).then(
      (found) => {
        const [first, ...others] = found.filter(({ address }) => isAllowed(address, guard));
        if (!first) done(refusal(), []);
        else done(null, all ? [first, ...others] : first.address, first.family);
      },
      (error) => done(error, []),
    );
  };
}

function refusal(): LegworkError {
  const fix = "The server's operator can allow it in LEGWORK_WEBHOOK_NETWORKS.";
  return new LegworkError("invalid", `The webhook's address is private, loopback or link-local. ${fix}`);
}
