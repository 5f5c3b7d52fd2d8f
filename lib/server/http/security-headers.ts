import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";

const HEADERS = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), geolocation=(), microphone=()",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

export function setSecurityHeaders(request: IncomingMessage, response: ServerResponse, dev: boolean): void {
  const policy = contentPolicy(randomUUID(), dev);
  // Next reads the nonce for its own inline scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeaders(new Map(Object.entries({ ...HEADERS, "content-security-policy": policy })));
}

function contentPolicy(nonce: string, dev: boolean): string {
  return [
    "default-src 'self'",
    // React's development build rebuilds stack traces with `eval`.
    `script-src 'self' 'nonce-${nonce}'${dev ? " 'unsafe-eval'" : ""}`,
    // Charts and popovers are placed with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
