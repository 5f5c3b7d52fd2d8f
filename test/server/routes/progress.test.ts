import { afterEach, beforeEach, expect, it } from "vitest";
import { PROGRESS_MS } from "@/lib/contract/progress";
import { callHandler, onPostgres } from "../../support/api";
import { receipt } from "../../support/samples";

const USUAL = { ...PROGRESS_MS };
beforeEach(() => void Object.assign(PROGRESS_MS, { after: 0, every: 0 }));
afterEach(() => void Object.assign(PROGRESS_MS, USUAL));

onPostgres((api) => {
  const PRICE = JSON.stringify({ model: "acme-4", input: 1, output: 1 });
  const attempts = [{ settlement: "ok", usage: { input_tokens: 1_000_000, output_tokens: 0 } }];

  async function linesOf(path, body, signal) {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body, signal };
    const url = `http://127.0.0.1/api/v1/${path}project=${api.project}&progress=true`;
    return (await (await callHandler(new Request(url, init))).text()).trim().split("\n").map(JSON.parse);
  }

  it("reports a repricing's progress, and changes nothing if it is cancelled", async () => {
    await api.ingest(receipt("a", { attempts }));
    const hangUp = new AbortController();
    const cancelled = linesOf("prices?", PRICE, hangUp.signal);
    hangUp.abort();
    expect(await cancelled).toMatchObject([{ detail: "It was cancelled." }]);
    expect([(await api.get("prices")).rows, (await api.dispatches())[0].attempts[0].billing]).toEqual([[], "unpriced"]);

    expect(await linesOf("prices?", PRICE)).toMatchObject([
      { progress: "Checked 1 attempt" },
      { repriced: 1, after: { known_usd: "1" } },
    ]);
  });

  it("reports a restore's progress, and keeps the project if it is cancelled", async () => {
    await api.ingest(receipt("old"));
    const saved = await callHandler(new Request(`http://127.0.0.1/api/v1/backup?project=${api.project}`));
    const backup = Buffer.from(await saved.arrayBuffer());
    await api.ingest(receipt("new"));

    const hangUp = new AbortController();
    const cancelled = linesOf("restore?replace=true&", backup, hangUp.signal);
    hangUp.abort();
    expect(await cancelled).toMatchObject([{ detail: "It was cancelled." }]);
    expect((await api.summary()).dispatches).toBe(2);

    const lines = await linesOf("restore?replace=true&", backup);
    expect(lines.slice(-2)).toMatchObject([{ progress: "Added up 1 dispatch" }, { rows: [{ dispatches: 1 }] }]);
    expect((await api.summary()).dispatches).toBe(1);
  });
});
