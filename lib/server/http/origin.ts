import { isIPv4 } from "node:net";
import { LegworkError } from "@/lib/base/errors";

export function isLoopback(host: string): boolean {
  const name = host.toLowerCase();
  return ["localhost", "::1", "[::1]"].includes(name) || (isIPv4(name) && name.startsWith("127."));
}

/**
 * A browser would lend a page from elsewhere its login, or its place on loopback. Such a page shows itself by its
 * `Origin` or its `Sec-Fetch-Site`, or, where its name has been pointed at this machine, by its `Host`.
 */
export function refuseForeignPages({ headers, url, method }: Request, password: string | null): void {
  const host = (headers.get("host") ?? new URL(url).host).toLowerCase();
  const isProtected = password !== null;
  if (!isProtected && !isLoopback(host.replace(/:\d+$/, ""))) {
    const fix = "use one of those, or set LEGWORK_ADMIN_PASSWORD";
    throw new LegworkError("forbidden", `Legwork answers only as localhost or a loopback address; ${fix}.`);
  }

  // A proxy may have replaced the host. A foreign page cannot send this header.
  const proxied = isProtected ? headers.get("x-forwarded-host")?.split(",")[0]?.trim().toLowerCase() : undefined;
  const origin = headers.get("origin");
  const isOwnOrigin = origin === null || [host, proxied ?? host].includes(URL.parse(origin)?.host ?? "");
  const isFromElsewhere = ["cross-site", "same-site"].includes(headers.get("sec-fetch-site") ?? "");
  const followsLink = method === "GET" && headers.get("sec-fetch-dest") === "document";
  if (!isOwnOrigin || (isFromElsewhere && !followsLink)) {
    throw new LegworkError("forbidden", "Legwork does not answer pages from another origin; call it from a program.");
  }
}

/** The address by which the caller reached this server, as far as the request shows it. */
export function originOf({ headers, url }: Request): string {
  const forwarded = (name: string) => headers.get(`x-forwarded-${name}`)?.split(",")[0]?.trim();
  const scheme = forwarded("proto") === "https" ? "https" : "http";
  const claimed = headers.get("origin") ?? `${scheme}://${forwarded("host") ?? new URL(url).host}`;
  return (URL.parse(claimed) ?? new URL(url)).origin;
}
