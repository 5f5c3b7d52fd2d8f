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
