import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PROGRESS_MS, progressInWords } from "@/lib/contract/progress";
import type { Progress } from "@/lib/contract/schemas/simulate";
import { readAnswer } from "@/lib/core/delivery";
import { refusal, request, requestJson, type Server } from "./server";

const CLEAR_LINE = "\r\x1b[K";
const isTerminal = () => process.stderr.isTTY && process.env.TERM !== "dumb";

/** Says on stderr how far a slow simulation has got: in one line on a terminal, and elsewhere in a line for each stage. */
export async function withProgress<Reply>(server: Server, reply: Promise<Reply>): Promise<Reply> {
  const answered = new AbortController();
  const { signal } = answered;

  async function follow(): Promise<void> {
    let stage: Progress["stage"] = "idle";
    for (let waitMs = PROGRESS_MS.after; ; waitMs = PROGRESS_MS.every) {
      await sleep(waitMs, null, { signal });
      const now = await requestJson<Progress>(server, "GET", "/api/v1/simulate/progress", { expect: "stage", signal });
      if (isTerminal()) process.stderr.write(`${CLEAR_LINE}${progressInWords(now)} Ctrl+C cancels.`);
      else if (now.stage !== stage && now.stage !== "idle") process.stderr.write(`${progressInWords(now)}\n`);
      stage = now.stage;
    }
  }

  // Any trouble with the server shows in the reply itself.
  const following = follow().catch(() => {});
  try {
    return await reply;
  } finally {
    answered.abort();
    await following;
    if (isTerminal()) process.stderr.write(CLEAR_LINE);
  }
}

/** Posts to a route that takes `progress`, and shows that progress on a terminal. */
export async function postSlow<Reply>(
  server: Server,
  path: string,
  query: Record<string, string>,
  body: AsyncIterable<Uint8Array>,
): Promise<Reply> {
  const response = await request(server, "POST", path, { query: { ...query, progress: "true" }, body });
  if (response.headers.get("content-type") !== "application/x-ndjson") {
    throw refusal(server, await readAnswer(response, Date.now()));
  }
  try {
    for await (const text of createInterface(Readable.from(response.body as unknown as AsyncIterable<Uint8Array>))) {
      const line = JSON.parse(text);
      if ("detail" in line) throw refusal(server, line);
      if (!("progress" in line)) return line;
      if (isTerminal()) process.stderr.write(`${CLEAR_LINE}${line.progress}… Ctrl+C cancels.`);
    }
    throw refusal(server, response);
  } finally {
    if (isTerminal()) process.stderr.write(CLEAR_LINE);
  }
}
