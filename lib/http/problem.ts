import { STATUS_CODES } from "node:http";
import { isDatabaseAway, rootCause } from "@/lib/db/errors";
import { type ErrorCode, isLegworkError } from "@/lib/errors";
import { PolicyError } from "@/lib/retry";
import { RecordError } from "@/lib/sources/validate";
import type { Problem } from "@/lib/wire/problem";

const STATUSES: Record<ErrorCode, number> = {
  invalid: 400,
  forbidden: 403,
  not_found: 404,
  too_large: 413,
  unavailable: 503,
};

const RETRY_AFTER_S = "2";

/** An RFC 9457 reply. `extra` adds members of its own. */
export function problem(status: number, detail: string, extra: object = {}): Response {
  const body: Problem = { type: "about:blank", title: STATUS_CODES[status] ?? "Error", status, detail };
  const headers = {
    "content-type": "application/problem+json",
    ...(status === 503 && { "retry-after": RETRY_AFTER_S }),
  };
  return Response.json({ ...body, ...extra }, { status, headers });
}

/** The one place where errors become statuses. */
export function problemFor(error: unknown): Response {
  if (isLegworkError(error)) return problem(STATUSES[error.code], error.message);
  if (error instanceof PolicyError)
    return problem(400, `${["policy", error.key].filter(Boolean).join(".")}: ${error.problem}.`);
  if (error instanceof RecordError) return problem(400, `${error.path || "The body"}: ${error.message}.`);
  if (isDatabaseAway(error))
    return problem(503, "The database is not answering. It is safe to send the request again.");
  console.error(rootCause(error));
  return problem(500, "Legwork failed to handle this request. The server's log has the cause.");
}
