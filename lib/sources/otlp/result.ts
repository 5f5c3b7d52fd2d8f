import { statusInText } from "@/lib/ledger/failure";
import type { AttemptDraft } from "@/lib/ledger/settle";
import type { Domain } from "@/lib/ledger/words";
import { isErrorStatus, networkFaultOf, neverConnected, streamCauses } from "@/lib/retry";
import type { Span } from "./span";

export type Result = Pick<AttemptDraft, "settlement" | "status" | "domain" | "fault" | "error" | "retryAfterMs">;

const CANCELLED = /^(AbortError|APIUserAbortError|CancelledError|asyncio\.CancelledError)$|^Request was aborted/;

/** How the last request that these spans cover ended. `layers` is innermost first. */
export function resultOf(request: Span | undefined, layers: readonly Span[]): Result {
  const spans = request ? [request, ...layers] : layers;
  const failures = spans.filter((span) => span.failed);
  const types = failures.flatMap((span) => span.errorType ?? []);
  const texts = [...failures.flatMap((span) => span.error ?? []), ...types.filter((type) => !/^\d+$/.test(type))];
  const [error] = texts;
  const status = request
    ? request.status
    : (layers.find((span) => span.status)?.status ?? statedStatus([...types, ...texts]));
  const known = { status, error, retryAfterMs: spans.find((span) => span.retryAfterMs !== undefined)?.retryAfterMs };

  if (isErrorStatus(status)) return { settlement: "failed", ...known };
  if (texts.some((text) => CANCELLED.test(text))) return { settlement: "cancelled", ...known };
  const unanswered = request !== undefined && status === undefined;
  if (layers.some((span) => span.broken) && !unanswered) return { settlement: "unknown", fault: "stream", ...known };
  if (failures.length === 0 && !unanswered) return { settlement: "ok", ...known };
  if (status !== undefined) return { settlement: "unknown", fault: "stream", ...known };

  // A request that the client timed out has no status and no error.
  const fault = networkFaultOf(texts.join(" ")) ?? (unanswered && !request.failed ? "timeout" : null);
  const domain = fault ? undefined : domainIn(texts.join(" "), unanswered);
  return { settlement: neverConnected(fault) ? "failed" : "unknown", fault, domain, ...known };
}

function statedStatus(texts: readonly string[]): number | undefined {
  return texts.map(statusInText).find((status) => status !== null) ?? undefined;
}

/** With no status it may have been a refusal or an error inside a 200, so the text can settle the domain and no more. */
function domainIn(text: string, unanswered: boolean): Domain | undefined {
  if (unanswered || /connection ?error|cannot connect/i.test(text)) return "network";
  const causes = streamCauses(text);
  if (causes.includes("rate_limit")) return "account";
  return causes.includes("overload") || causes.includes("unavailable") || /server[ _]?error/i.test(text)
    ? "provider"
    : undefined;
}
