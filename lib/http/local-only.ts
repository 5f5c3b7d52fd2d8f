import { isIPv4 } from "node:net";
import { LegworkError } from "@/lib/errors";

export function isLoopback(host: string): boolean {
  const name = host.toLowerCase();
  return ["localhost", "::1", "[::1]"].includes(name) || (isIPv4(name) && name.startsWith("127."));
}

/**
 * The API asks for no key, so it must not answer a web page from elsewhere. Such a page shows itself by its `Origin`,
 * or, where its name has been pointed at this machine, by its `Host`.
 */
export function refuseForeignPages(request: Request): void {
  const host = request.headers.get("host") ?? new URL(request.url).host;
  if (!isLoopback(host.replace(/:\d+$/, ""))) {
    throw new LegworkError("forbidden", "Legwork answers only as localhost or a loopback address; use one of those.");
  }
  const origin = request.headers.get("origin");
  if (origin !== null && URL.parse(origin)?.host !== host.toLowerCase()) {
    throw new LegworkError("forbidden", "Legwork does not answer pages from another origin; call it from a program.");
  }
}
