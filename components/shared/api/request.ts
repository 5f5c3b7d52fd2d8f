import type { FilterInput } from "@/lib/contract/filter";
import { LOGIN_PATH, loginPath, MAY_LAG_HEADER } from "@/lib/contract/names";
import type { Problem } from "@/lib/contract/schemas/values";

/** For this long after a change, the tab reads from the primary, since a replica may not have the change yet. */
const CATCH_UP_MS = 10_000;
const STORED_AS = "legwork-changed-at";

let changedAtMs = 0;

function noteChange(): void {
  changedAtMs = Date.now();
  withStorage((storage) => storage.setItem(STORED_AS, String(changedAtMs)));
}

/** Whether this tab can read from a replica without missing a change of its own. */
function mayLag(): boolean {
  changedAtMs ||= Number(withStorage((storage) => storage.getItem(STORED_AS)));
  return Date.now() - changedAtMs >= CATCH_UP_MS;
}

/** The tab's storage outlasts a reload. A browser that blocks cookies throws at any use of it. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | null {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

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

export function searchParamsOf(params: FilterInput): URLSearchParams {
  return new URLSearchParams(
    Object.entries(params).flatMap(([key, values]) => [values].flat().map((value) => [key, value])),
  );
}

export function apiUrl(path: string, params: FilterInput = {}): string {
  const query = searchParamsOf(params).toString();
  return query === "" ? `/api/v1/${path}` : `/api/v1/${path}?${query}`;
}

/** Any method but GET counts as a write, after which reads go to the primary for a while. */
export function requestJson<Reply>(url: string, init: RequestInit = {}): Promise<Reply> {
  return replyOf(init.method === undefined || init.method === "GET" ? fetchRead(url, init) : fetchChange(url, init));
}

export function postJson<Reply>(url: string, body: unknown): Promise<Reply> {
  return requestJson(url, withJson("POST", body));
}

let asking = new AbortController();

/** Gives up every `askJson` that is under way, which stops its work on the server. */
export function cancelAsking(): void {
  asking.abort(new ApiError("It was cancelled.", null));
  asking = new AbortController();
}

/** Sends a POST that only reads, such as a simulation. */
export function askJson<Reply>(url: string, body: unknown): Promise<Reply> {
  return replyOf(fetchRead(url, { ...withJson("POST", body), signal: asking.signal }));
}

/** Reads from a route that sends lines of progress before its reply. */
export async function requestWithProgress<Reply, Progress>(
  url: string,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
  init: RequestInit = {},
): Promise<Reply> {
  const response = await fetchRead(url, { ...init, signal }).catch(noAnswer);
  if (!response.ok || !response.body) return replyOf(Promise.resolve(response));
  const chunks = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  let reply: Reply | undefined;
  for (let chunk = await chunks.read().catch(noAnswer); !chunk.done; chunk = await chunks.read().catch(noAnswer)) {
    const lines = (text + chunk.value).split("\n");
    text = lines.pop() ?? "";
    for (const line of lines.map((one) => JSON.parse(one))) {
      if ("detail" in line) throw new ApiError(line.detail, line.status, line);
      if ("progress" in line) onProgress(line.progress);
      else reply = line;
    }
  }
  return reply ?? noAnswer();
}

/** How slow work is followed and cancelled. */
export interface Watch {
  signal: AbortSignal;
  onProgress(done: string): void;
}

/** Sends a change to a route that takes `progress`. Its URL already has a query. */
export function changeSlowly<Reply>(url: string, init: RequestInit, { signal, onProgress }: Watch): Promise<Reply> {
  return requestWithProgress<Reply, string>(`${url}&progress=true`, signal, onProgress, init).finally(noteChange);
}

export function withJson(method: "POST" | "PUT" | "PATCH" | "DELETE", body: unknown): RequestInit {
  return { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

/** `fetch` for a request that writes. One that fails counts as a change too, since it may have been made in part. */
export function fetchChange(url: string, init: RequestInit): Promise<Response> {
  return fetchOrLogIn(url, init).finally(noteChange);
}

function fetchRead(url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set(MAY_LAG_HEADER, String(mayLag()));
  return fetchOrLogIn(url, { ...init, headers });
}

async function fetchOrLogIn(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.status === 401 && location.pathname !== LOGIN_PATH) {
    location.replace(loginPath(location.pathname + location.search));
  }
  return response;
}

function noAnswer(error?: unknown): never {
  if (error instanceof ApiError) throw error;
  throw new ApiError("The Legwork server did not answer. Check that it is still running.", null);
}

async function replyOf<Reply>(fetching: Promise<Response>): Promise<Reply> {
  const response = await fetching.catch(noAnswer);
  const body: unknown = await response.json().catch(() => null);
  if (response.ok && body !== null) return body as Reply;
  // The API's message for a 401 is about keys, which would confuse a person who uses a password.
  if (response.status === 401 && location.pathname !== LOGIN_PATH)
    throw new ApiError("You are not logged in.", response.status, body);
  const detail = (body as Partial<Problem> | null)?.detail;
  throw new ApiError(detail ?? `The server answered ${response.status} with no explanation.`, response.status, body);
}
