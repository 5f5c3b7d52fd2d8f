import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startProduct } from "../support/product";
import { startMock } from "./outage-mock";
import { recordedCall } from "./recorded-call";

const CALLS = 100;
const GAP_MS = 70;
// Three retries span about 3 s, so they rescue the calls of the outage's last 3 s and not those before.
const OUTAGE = { fromMs: 1000, toMs: 5500 };
const MAX_RETRIES = [0, 3];

/** Both clients run side by side on one timetable, so a busy machine delays them alike and they meet one outage. */
async function driveThroughOutage() {
  let startMs = Infinity;
  const elapsedMs = () => performance.now() - startMs;
  const { baseURL, stop } = await startMock(() => elapsedMs() >= OUTAGE.fromMs && elapsedMs() < OUTAGE.toMs);
  const callsUnder = (maxRetries) =>
    Array.from({ length: CALLS }, async (_, index) => {
      await sleep(index * GAP_MS);
      return recordedCall({ id: `call-${index}`, baseURL, maxRetries });
    });
  try {
    await recordedCall({ id: "warm-up", baseURL, maxRetries: 0 });
    startMs = performance.now();
    const runs = MAX_RETRIES.map(async (maxRetries) => [maxRetries, await Promise.all(callsUnder(maxRetries))]);
    return new Map(await Promise.all(runs));
  } finally {
    stop();
  }
}

describe("the real openai client, through a short outage", () => {
  let product;
  let receipts;
  const failuresUnder = (maxRetries) =>
    receipts.get(maxRetries).filter(({ attempts }) => attempts.at(-1).settlement !== "ok").length;

  async function post(route, project, body) {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return (await fetch(`${product.url}/api/v1/${route}?project=${project}`, request)).json();
  }

  beforeAll(async () => {
    receipts = await driveThroughOutage();
    product = await startProduct();
  });
  afterAll(() => product?.stop());

  it("fails at least 30% of its calls fewer with three retries than with none", () => {
    expect(failuresUnder(0) - failuresUnder(3)).toBeGreaterThanOrEqual(0.3 * CALLS);
  });

  it("never retries sooner than the openai-6 preset says, nor more often", () => {
    const shortestMs = [375, 750, 1500];
    const waits = receipts.get(3).flatMap(({ attempts }) => attempts.slice(0, -1).map((a, n) => [n, a.delay_ms]));
    expect(new Set(waits.map(([retry]) => retry))).toEqual(new Set([0, 1, 2]));
    // A timer is set against the time at which the event loop last woke, so it can seem to fire early.
    expect(waits.filter(([retry, waitMs]) => waitMs < shortestMs[retry] - 50)).toEqual([]);
  });

  it.each([
    [0, 3],
    [3, 0],
  ])(
    "with maxRetries %i leaves receipts that predict its failures with %i, within a tenth of the calls",
    async (ran, asked) => {
      const project = `ran-with-${ran}`;
      expect(await post("ingest", project, receipts.get(ran))).toMatchObject({ accepted: CALLS });
      const { recorded, simulated } = await post("simulate", project, {
        policy: { preset: "openai-6", max_retries: asked },
      });
      expect(recorded.failed).toBe(failuresUnder(ran));
      expect(Math.abs(simulated.failed - failuresUnder(asked))).toBeLessThanOrEqual(0.1 * CALLS);
    },
  );
});
