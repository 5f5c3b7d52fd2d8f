import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { slices } from "@/lib/server/db/bulk";
import { apiClient } from "../../support/api";
import { murmurLine, receipt } from "../../support/samples";

const PER_BATCH = 10;
const TWO_ATTEMPTS = [{ settlement: "failed", status: 500 }, { settlement: "ok" }];

/** Receipts, and as many dispatches again from trace lines. Each has two attempts. */
function batchNamed(name) {
  return Array.from({ length: PER_BATCH }, (_, turn) => {
    const line = (type, ms, fields) =>
      murmurLine(type, `${name}-${turn}-${ms}`, ms, { session_id: name, turn, ...fields });
    return [
      receipt(`${name}-${turn}`, { session_id: name, attempts: TWO_ATTEMPTS }),
      line("inference_retry", 1, { attempt: 1, status: 500, delay_ms: 10 }),
      line("inference", 2, { attempts: 2, input_tokens: 10, output_tokens: 1 }),
    ];
  }).flat();
}

/** A batch from the clients `a` to `c`. From any other, one receipt, which is committed together with the others'. */
function bodyNamed(name) {
  return /-[abc]-/.test(name) ? batchNamed(name) : [receipt(name, { session_id: name, attempts: TWO_ATTEMPTS })];
}

function dispatchesIn(name) {
  return bodyNamed(name).length === 1 ? 1 : 2 * PER_BATCH;
}

/** Eleven clients post until the product is killed, each round at another moment. Returns each request's fate. */
export async function killRounds(rounds, start, kill) {
  const acknowledged = new Map();
  for (let round = 0; round < rounds; round += 1) {
    const product = await start();
    const api = apiClient({ url: product.url, project: "default" });
    const before = [...acknowledged.values()].filter(Boolean).length;
    const clients = Promise.allSettled(
      [..."abcdefghijk"].map(async (client) => {
        for (let n = 0; ; n += 1) {
          const name = `${round}-${client}-${n}`;
          acknowledged.set(name, false);
          await api.ingest(bodyNamed(name));
          acknowledged.set(name, true);
        }
      }),
    );
    const gained = () => [...acknowledged.values()].filter(Boolean).length - before;
    await expect.poll(gained, { timeout: 30_000 }).toBeGreaterThan(20);
    await sleep((round * 137) % 500);
    await kill(product, round);
    await clients;
  }
  return acknowledged;
}

/** An acknowledged request is stored whole, any other whole or not at all, and sending all again doubles nothing. */
export async function expectExactlyOnce(start, acknowledged) {
  const product = await start();
  try {
    const api = apiClient({ url: product.url, project: "default" });
    const { rows } = await api.get("breakdown?by=session");
    const stored = new Map(rows.map(({ key, dispatches, attempts }) => [key.session, [dispatches, attempts]]));
    expect([...acknowledged].filter(([name, wasAcknowledged]) => wasAcknowledged && !stored.has(name))).toEqual([]);
    const inPart = [...stored].filter(
      ([name, counts]) => String(counts) !== `${dispatchesIn(name)},${2 * dispatchesIn(name)}`,
    );
    expect(inPart).toEqual([]);

    for (const names of slices([...acknowledged.keys()])) {
      const duplicates = names.filter((name) => stored.has(name)).flatMap(bodyNamed).length;
      expect(await api.ingest(names.flatMap(bodyNamed))).toMatchObject({ duplicates, rejected: 0 });
    }
    const dispatches = [...acknowledged.keys()].reduce((sum, name) => sum + dispatchesIn(name), 0);
    expect(await api.summary()).toMatchObject({ dispatches, attempts: 2 * dispatches });
  } finally {
    await product.stop();
  }
}
