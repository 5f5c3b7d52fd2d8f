import { sql } from "drizzle-orm";
import fc from "fast-check";
import { expect, it } from "vitest";
import { unnest } from "@/lib/db/bulk";
import { databaseOn } from "@/lib/db/database";
import { connectTo } from "@/lib/db/open";
import { attempts } from "@/lib/db/schema";
import { startPostgres } from "../support/postgres";

it("hands Postgres any rows as they are, whatever in them looks like an array's own syntax", async (test) => {
  const server = await startPostgres();
  const { client } = connectTo(server.url, "the URL");
  test.onTestFinished(() => client.end().then(server.stop));

  const text = fc.string({ unit: fc.constantFrom("null", "NULL", ..."\\\"{},' \n\t\u0001n🙂"), maxLength: 3 });
  const row = fc.record(
    {
      error: fc.option(text),
      estimate: fc.option(fc.record({ text }, { noNullPrototype: true })),
      latency_ms: fc.option(fc.constantFrom(0, 0.1, 1e-7, 1e21)),
      transient: fc.option(fc.boolean()),
    },
    { noNullPrototype: true },
  );
  const { error, estimate, latencyMs, transient } = attempts;
  const comeBack = fc.asyncProperty(fc.array(row), async (rows) => {
    const given = unnest({ error, estimate, latency_ms: latencyMs, transient }, rows);
    expect([...(await databaseOn(client).execute(sql`select * from ${given}`))]).toEqual(rows);
  });
  await fc.assert(comeBack, { seed: 1, numRuns: 100 });
});
