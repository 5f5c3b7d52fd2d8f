import { randomUUID } from "node:crypto";
import { listen } from "../client/servers";
import { receipt } from "./samples";

export const FAILED = { attempts: [{ settlement: "failed", status: 503, latency_ms: 40 }] };
export const ANSWERED = { attempts: [{ settlement: "ok", latency_ms: 900 }] };

/** Synthetic receipts that start 10 ms apart, the last just before `atMs`. */
export function calls(count, atMs, fields = ANSWERED) {
  return Array.from({ length: count }, (_, index) =>
    receipt(randomUUID(), { started_at: atMs - 10 * (count - index), ...fields }),
  );
}

export function costing(usd) {
  return { attempts: [{ settlement: "ok", cost_usd: usd }] };
}

/** A webhook of our own. `answer` gives each request's status and headers, or null to leave it hanging. */
export async function startReceiver(answer = () => [200]) {
  const requests = [];
  const server = await listen(({ url, headers }, response, body) => {
    const [status, replyHeaders] = answer(requests.length) ?? [];
    requests.push({ url, headers, body, status, json: JSON.parse(body) });
    if (status) response.writeHead(status, replyHeaders).end("the receiver's own words");
  });
  return { ...server, requests, taken: () => requests.filter(({ status }) => status === 200).map(({ json }) => json) };
}
