import { Option, type OptionValues } from "commander";
import { LegworkError } from "@/lib/errors";
import type { Problem } from "@/lib/wire/problem";

export function serverOptions(): Option[] {
  return [
    new Option("--url <url>", "the Legwork server").env("LEGWORK_URL").default("http://127.0.0.1:4318"),
    new Option("--key <key>", "an API key, where the server asks for one").env("LEGWORK_KEY"),
    new Option("--project <name>", "the project to read"),
  ];
}

/** Posts JSON to the server that these flags name. A refusal of the request itself is an `invalid` error. */
export async function post<Reply>(options: OptionValues, path: string, body: object): Promise<Reply> {
  const url = endpoint(options, path);
  const request = { method: "POST", headers: headersFor(options.key), body: JSON.stringify(body) };
  const { status, text } = await exchange(url, request);

  const reply = objectIn(text);
  if (status === 200 && reply && "dispatches" in reply) return reply as Reply;
  const { detail } = (reply ?? {}) as Partial<Problem>;
  if (typeof detail === "string") throw new LegworkError(status === 400 ? "invalid" : "unavailable", detail);
  throw new LegworkError("unavailable", `${url.origin} answered ${status}, and not as Legwork does. Check --url.`);
}

function endpoint({ url, project }: OptionValues, path: string): URL {
  const base = URL.canParse(url) ? new URL(url) : null;
  if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
    throw new LegworkError("invalid", "--url must be like http://127.0.0.1:4318, with no user name or password.");
  }
  base.pathname = base.pathname.replace(/\/+$/, "") + path;
  if (project !== undefined) base.searchParams.set("project", project);
  return base;
}

function headersFor(key: string | undefined): Record<string, string> {
  const json = { "content-type": "application/json" };
  if (!key?.trim()) return json;
  // Left to fetch, the complaint would quote the key.
  if (/[^ -~]/.test(key.trim()))
    throw new LegworkError("invalid", "--key holds a character that a header cannot carry.");
  return { ...json, authorization: `Bearer ${key.trim()}` };
}

async function exchange(url: URL, request: RequestInit): Promise<{ status: number; text: string }> {
  try {
    const response = await fetch(url, request);
    return { status: response.status, text: await response.text() };
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    const advice = "Start one with `legwork serve`, or name another with --url.";
    throw new LegworkError(
      "unavailable",
      `No server answered at ${url.origin} (${cause.code ?? cause.message}). ${advice}`,
    );
  }
}

function objectIn(text: string): object | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}
