import { domainOf, type Failure, isErrorStatus, networkFaultOf } from "@/lib/retry";
import type { Attempt } from "./dispatch";
import type { Domain, Fault } from "./words";

const CONTEXT_OVERFLOW =
  /context[ _](length|window|budget)|prompt is too long|input is too long|exceeds the maximum number of tokens/i;
const QUOTA = /insufficient_quota|exceeded your current quota|billing (hard )?limit|credit balance/i;

type Evidence = Pick<Attempt, "status" | "domain" | "fault" | "error">;

/** The domain and fault of an attempt that did not succeed. What the source reported stands; the rest is derived. */
export function diagnose(evidence: Evidence): { domain: Domain; fault: Fault | null } {
  const fault = evidence.fault ?? faultInText(evidence);
  return { domain: domainOf({ status: evidence.status, domain: evidence.domain, fault }), fault };
}

function faultInText({ status, domain, error: text }: Evidence): Fault | null {
  if (text === null) return null;
  const error = withPlainSpaces(text);
  const mayBe = (...domains: Domain[]) => domain === null || domains.includes(domain);
  // Some servers report an overflow as a 5xx. A rate limit that mentions the context window is still a rate limit.
  const aboutAccount = domainOf({ status }) === "account";
  if (!aboutAccount && mayBe("context", "provider") && CONTEXT_OVERFLOW.test(error)) return "context_overflow";
  if (mayBe("account") && QUOTA.test(error)) return "quota";
  return status === null && mayBe("network", "deadline") ? networkFaultOf(error) : null;
}

/** The HTTP status that an error's text states outright. */
export function statusInText(error: string | null): number | null {
  const digits = withPlainSpaces(error ?? "").match(
    /(?:^|\b(?:HTTP|status:?|error|Error code:) )([1-5]\d\d)(?![\w-]|[.,]\d)/,
  )?.[1];
  const status = digits === undefined ? null : Number(digits);
  return isErrorStatus(status) ? status : null;
}

/** A recorded attempt as the retry core sees it. */
export function failureOf(attempt: Evidence & Pick<Attempt, "settlement" | "transient" | "retryAfterMs">): Failure {
  return {
    status: attempt.status,
    fault: attempt.fault,
    domain: attempt.domain,
    hint: attempt.transient,
    retryAfterMs: attempt.retryAfterMs,
    message: attempt.error,
    cancelled: attempt.settlement === "cancelled",
  };
}

/** Text that has been through a web page or a word processor has no-break spaces for some of its spaces. */
export function withPlainSpaces(text: string): string {
  return text.replaceAll("\u00A0", " ");
}
