import { createHmac, randomBytes } from "node:crypto";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { isIP } from "node:net";
import { errorCodeOf, LegworkError } from "@/lib/base/errors";
import type { Webhook, WebhookInput } from "@/lib/contract/schemas/alert";
import { type Failure, parseRetryAfter } from "@/lib/core/retry";
import { type Guard, guardedLookup, refuseLiteral } from "./guard";

export const TIMEOUT_MS = 10_000;
const SECRET_PREFIX = "whsec_";

export function newWebhook({ url = "", format, secret }: WebhookInput, guard: Guard): Webhook {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || url.includes("…")) {
    throw new LegworkError("invalid", "notify: expected a url like https://hooks.example.com/x, or a webhook's id.");
  }
  refuseLiteral(parsed, guard);
  const id = randomBytes(6).toString("hex");
  return { id, format, url: parsed.href, secret: secret ?? SECRET_PREFIX + randomBytes(32).toString("base64") };
}

/** Some services put the secret in a subdomain, so only the end of the host's name is shown. */
export function maskedUrl(url: string): string {
  const { protocol, hostname } = new URL(url);
  return `${protocol}//${isIP(hostname) ? hostname : hostname.replace(/^.+\.(?=[^.]+\.[^.]+$)/, "…")}/…`;
}

/** `message` never holds the URL or anything of the reply but its status. */
export type Refused = Failure & { message: string };

/** Posts a notice, signed as Standard Webhooks has it. Null if the receiver took it. */
export async function post(webhook: Webhook, id: string, body: string, guard: Guard): Promise<Refused | null> {
  const timestamp = Math.floor(Date.now() / 1000);
  const key = Buffer.from(webhook.secret.slice(SECRET_PREFIX.length), "base64");
  const headers = {
    "content-type": "application/json",
    "user-agent": "Legwork",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`,
  };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const url = new URL(webhook.url);
    refuseLiteral(url, guard);
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method: "POST", headers, signal, agent: false, lookup: guardedLookup(guard) };
      (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, resolve).on("error", reject).end(body);
    });
    reply.destroy();
    const status = Number(reply.statusCode);
    if (status < 300) return null;
    const retryAfterMs = parseRetryAfter({ "retry-after": reply.headers["retry-after"] }, Date.now());
    const redirect = status < 400 ? " Redirects are not followed, so give the final URL." : "";
    return { status, retryAfterMs, message: `The receiver answered ${status}.${redirect}` };
  } catch (error) {
    if (error instanceof LegworkError) return { message: error.message };
    if (signal.aborted) return { fault: "timeout", message: `The receiver gave no answer in ${TIMEOUT_MS / 1000} s.` };
    return {
      fault: "dropped",
      message: `The receiver could not be reached (${errorCodeOf(error) ?? "no reason given"}).`,
    };
  }
}
