import { LegworkError } from "@/lib/base/errors";
import { PROGRESS_MS, type Step } from "@/lib/contract/progress";
import { flag } from "@/lib/contract/schemas/fields";
import { problemFor } from "./problem";

/** Replies in NDJSON: a line for each report of progress, and then the result, or the problem that ended the work. */
export function withProgress<Progress>(work: (report: (progress: Progress) => void) => Promise<object>): Response {
  const { readable, writable } = new TextEncoderStream();
  const writer = writable.getWriter();
  // A write fails once the reader has gone, and the request's own signal then stops the work.
  const send = (line: unknown) => writer.write(`${JSON.stringify(line)}\n`).catch(() => undefined);
  work((progress) => void send({ progress }))
    .catch((error) => problemFor(error).json())
    .then(send)
    .then(() => writer.close())
    .catch(() => undefined);
  // A proxy in front would otherwise hold the lines back.
  return new Response(readable, { headers: { "content-type": "application/x-ndjson", "x-accel-buffering": "no" } });
}

export const PROGRESS = {
  progress: flag
    .default(false)
    .describe(
      "Reply in NDJSON: lines `{ progress }` in words while it is slow, then the reply or a problem. Hanging up cancels it.",
    ),
};

/** Runs the work of a route that takes `PROGRESS`. Without that option it goes on to its end, whoever is listening. */
export function stepwise<Reply extends object>(
  { request, options }: { request: Request; options: { progress: boolean } },
  work: (step: Step) => Promise<Reply>,
): Promise<Reply | Response> {
  if (!options.progress) return work(() => undefined);
  let dueAt = performance.now() + PROGRESS_MS.after;
  const reply = withProgress<string>((report) =>
    work((done) => {
      if (request.signal.aborted) throw new LegworkError("unavailable", "It was cancelled.");
      if (performance.now() < dueAt) return;
      dueAt = performance.now() + PROGRESS_MS.every;
      report(done);
    }),
  );
  return Promise.resolve(reply);
}
