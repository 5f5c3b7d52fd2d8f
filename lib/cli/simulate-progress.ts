import { setTimeout as sleep } from "node:timers/promises";
import { PROGRESS_MS, progressInWords } from "@/lib/contract/progress";
import type { Progress } from "@/lib/contract/schemas/simulate";
import { requestJson, type Server } from "./server";

const CLEAR_LINE = "\r\x1b[K";

/** Says on stderr how far a slow simulation has got: in one line on a terminal, and elsewhere in a line for each stage. */
export async function withProgress<Reply>(server: Server, reply: Promise<Reply>): Promise<Reply> {
  const isTerminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  const answered = new AbortController();
  const { signal } = answered;

  async function follow(): Promise<void> {
    let stage: Progress["stage"] = "idle";
    for (let waitMs = PROGRESS_MS.after; ; waitMs = PROGRESS_MS.every) {
      await sleep(waitMs, null, { signal });
      const now = await requestJson<Progress>(server, "GET", "/api/v1/simulate/progress", { expect: "stage", signal });
      if (isTerminal) process.stderr.write(`${CLEAR_LINE}${progressInWords(now)} Ctrl+C cancels.`);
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
    if (isTerminal) process.stderr.write(CLEAR_LINE);
  }
}
