import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createLegwork } from "@/lib/client";

/** A local server. `handle` gets each request with its body read. */
export async function listen(handle, port = 0) {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => null);
    if (body !== null) await handle(request, response, body);
  });
  // An idle connection that the server closed just as the client reused it would add a failure of its own.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

/** Stands in for Legwork's ingest route, and keeps what it was sent. `answer` may take a request over. */
export async function startInbox({ answer = undefined, port = 0 } = {}) {
  const batches = [];
  const server = await listen((request, response, body) => {
    const records = body.split("\n").map((line) => JSON.parse(line));
    batches.push({ url: request.url, headers: request.headers, body, records });
    if (answer?.(response, batches.length)) return;
    response.end(JSON.stringify({ accepted: records.length, duplicates: 0, skipped: 0, rejected: 0, errors: [] }));
  }, port);
  return { ...server, batches, records: () => batches.flatMap(({ records }) => records) };
}

/** A client whose troubles are kept in `errors`. */
export function clientOf(url, options = {}) {
  const errors = [];
  const legwork = createLegwork({ url, key: "", onError: ({ message }) => errors.push(message), ...options });
  return Object.assign(legwork, { errors });
}
