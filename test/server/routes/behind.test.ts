import { beforeEach, expect, it } from "vitest";
import { onEachDatabase } from "../../support/api";
import { receipt } from "../../support/samples";

const [A, B] = [
  { provider: "acme", model: "a" },
  { provider: "acme", model: "b" },
];
const limited = (fields) => ({ ...A, settlement: "failed", status: 429, retry_after_ms: 2000, ...fields });
const answered = { ...A, settlement: "ok" };

const TRAFFIC = [
  receipt("honoured", { prefix_digest: "p1", attempts: [limited({ delay_ms: 2000 }), answered] }),
  receipt("too_soon", { prefix_digest: "p1", attempts: [limited({ delay_ms: 1899 }), answered] }),
  receipt("unrecorded", { attempts: [limited(), answered] }),
  receipt("moved_on", { attempts: [limited({ delay_ms: 0 }), { ...B, settlement: "failed", status: 503 }, answered] }),
  receipt("gave_up", { attempts: [limited()] }),
  receipt("plain", { prefix_digest: "p2", attempts: [{ ...A, settlement: "failed", status: 400 }] }),
];

onEachDatabase((api) => {
  const idsWith = async (query) => (await api.get(`dispatches?${query}`)).rows.map(({ id }) => id).sort();
  beforeEach(() => api.ingest(TRAFFIC));

  it("selects the dispatch behind each thing that can follow a Retry-After", async () => {
    for (const sequel of ["honoured", "too_soon", "unrecorded", "moved_on", "gave_up"]) {
      expect(await idsWith(`wait=${sequel}`)).toEqual([sequel]);
    }
    const { rows } = await api.get("breakdown?by=wait");
    expect(rows.find(({ key }) => key.wait === null).attempts).toBe(6);
  });

  it("selects by the number of attempts, and by the prompt's prefix", async () => {
    expect(await idsWith("attempts=1&attempts=3")).toEqual(["gave_up", "moved_on", "plain"]);
    expect(await idsWith("prefix=p1")).toEqual(["honoured", "too_soon"]);
    expect(await idsWith("prefix=")).toEqual(["gave_up", "moved_on", "unrecorded"]);
  });

  it("counts each leg's failures by domain", async () => {
    expect((await api.get("domains")).rows).toMatchObject([
      { leg: A, attempts: 6, domains: { account: 5, request: 1 } },
      { leg: B, attempts: 1, domains: { provider: 1 } },
    ]);
    expect((await api.get("domains?status=400")).rows).toMatchObject([
      { leg: A, attempts: 1, domains: { request: 1 } },
    ]);
  });
});
