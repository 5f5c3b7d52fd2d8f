import type { FilterInput } from "@/lib/wire/filter";
import type { Problem } from "@/lib/wire/problem";

export class ApiError extends Error {
  constructor(
    message: string,
    /** Null where no reply came. */
    readonly status: number | null,
    readonly body: unknown = null,
  ) {
    super(message);
  }
}

export function apiUrl(path: string, params: FilterInput = {}): string {
  const pairs = Object.entries(params).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return pairs.length === 0 ? `/api/v1/${path}` : `/api/v1/${path}?${new URLSearchParams(pairs)}`;
}

export async function requestJson<Reply>(url: string, init?: RequestInit): Promise<Reply> {
  const response = await fetch(url, init).catch(() => {
    throw new ApiError("The Legwork server did not answer. Check that it is still running.", null);
  });
  const body: unknown = await response.json().catch(() => null);
  if (response.ok && body !== null) return body as Reply;
  const detail = (body as Partial<Problem> | null)?.detail;
  throw new ApiError(detail ?? `The server answered ${response.status} with no explanation.`, response.status, body);
}

export function postJson<Reply>(url: string, body: unknown): Promise<Reply> {
  const headers = { "content-type": "application/json" };
  return requestJson(url, { method: "POST", headers, body: JSON.stringify(body) });
}
