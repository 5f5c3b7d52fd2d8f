// Small requests that come at once share a transaction.

import { expect, it, onTestFinished } from "vitest";
import { onEachDatabase } from "../../support/api";
import { murmurLine, receipt } from "../../support/samples";

onEachDatabase((api) => {
  const postAll = (bodies) => Promise.all(bodies.map((body) => api.call("POST", "ingest", body)));
  const numbered = (count) => Array.from({ length: count }, (_, index) => receipt(`d-${index}`));

  async function transactions() {
    const [{ count }] = await api.sql`
      select count(distinct dispatches.xmin::text)::int from dispatches join projects on projects.id = project_id
      where name = ${api.project}`;
    return count;
  }

  it("commits them together, and replies to each only once it can be read", async () => {
    const readBack = numbered(30).map(async (one) => {
      await api.ingest(one);
      return (await api.call("GET", `dispatches/${one.id}`)).status;
    });
    expect(await Promise.all(readBack)).toEqual(Array(30).fill(200));
    expect(await transactions()).toBeLessThan(5);
  });

  it("gives each its own counts, errors and defaults", async () => {
    const [, ...replies] = await Promise.all([
      api.call("POST", "ingest", receipt("first")),
      api.call("POST", "ingest?session=one&tag.env=prod", [receipt("a"), { attempts: [{}] }]),
      api.call("POST", "ingest", receipt("b", { outcome: "open" })),
      api.call("POST", "ingest", receipt("b")),
      api.call("POST", "ingest", receipt("b")),
      api.call("POST", "ingest", receipt("b", { purpose: "another" })),
      api.call("POST", "ingest", "{"),
      api.call("POST", "ingest", murmurLine("inference", "e", 2, { attempts: 1, input_tokens: 1, output_tokens: 1 })),
    ]);
    const counts = replies.map(({ status, body }) => [status, body.accepted, body.duplicates, body.rejected].join());
    expect(counts).toEqual(["200,1,0,1", "200,1,0,0", "200,1,0,0", "200,0,1,0", "400,0,0,1", "400,0,0,1", "200,1,0,0"]);
    expect(await api.summary()).toMatchObject({ dispatches: 4, outcomes: { ok: 4 } });
    expect((await api.dispatches("tag.env=prod&session=one")).map(({ id }) => id)).toEqual(["a"]);
    expect((await api.get("ingest-errors")).rows.map(({ session_id }) => session_id).sort()).toEqual([
      null,
      null,
      "one",
    ]);
  });

  it("stores the others when the database refuses one", async () => {
    await api.sql`alter table dispatches add constraint refuses_one check (id <> 'd-7') not valid`;
    onTestFinished(() => api.sql`alter table dispatches drop constraint refuses_one`);
    const statuses = (await postAll(numbered(12))).map(({ status }) => status);
    expect(statuses).toEqual(Array(12).fill(200).with(7, 500));
    expect((await api.summary()).dispatches).toBe(11);
  });
});
