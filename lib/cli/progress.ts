import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PROGRESS_MS, progressInWords } from "@/lib/contract/progress";
import type { Progress } from "@/lib/contract/schemas/simulate";
import { readAnswer } from "@/lib/core/delivery";
import { refusal, request, requestJson, type Server } from "./server";

const isTerminal = () => process.stderr.isTTY && process.env.TERM !== "dumb";

/** On a terminal, writes over the last such line. With nothing to say, it clears that. */
export function showProgress(words?: string): void {
  if (isTerminal()) process.stderr.write(`\r\x1b[K${words ? `${words} Ctrl+C cancels.` : ""}`);
}

/** Says on stderr how far a slow simulation has got: in one line on a terminal, and elsewhere in a line for each stage. */
export async function awaitSimulation<Reply>(server: Server, reply: Promise<Reply>): Promise<Reply> {
  const answered = new AbortController();
  const { signal } = answered;

  async function follow(): Promise<void> {
    let stage: Progress["stage"] = "idle";
    for (let waitMs = PROGRESS_MS.after; ; waitMs = PROGRESS_MS.every) {
      await sleep(waitMs, null, { signal });
      const now = await requestJson<Progress>(server, "GET", "/api/v1/simulate/progress", { expect: "stage", signal });
      if (isTerminal()) showProgress(progressInWords(now));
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
    showProgress();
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
      showProgress(`${line.progress}…`);
    }
    throw refusal(server, response);
  } finally {
    showProgress();
  }
}
