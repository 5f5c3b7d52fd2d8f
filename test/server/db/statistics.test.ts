import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { splitRecords } from "@/lib/formats/json/splitter";
import { NO_DEFAULTS } from "@/lib/formats/read-body";
import { ingest } from "@/lib/server/ingest/ingest";
import { onEachDatabase } from "../../support/api";
import { receipt } from "../../support/samples";

const receipts = (count) => Array.from({ length: count }, (_, index) => receipt(`d${index}`));

onEachDatabase((api) => {
  it("looks each attempt's dispatch up by key in a large request, though the table was last found empty", async () => {
    await api.ingest(receipts(200));
    await api.sql`delete from dispatches`;
    await api.sql`analyze dispatches`;

    const [{ read }] = await api.db.transaction(async (tx) => {
      await ingest(tx, api.project, { pieces: splitRecords(JSON.stringify(receipts(3000))), defaults: NO_DEFAULTS });
      return tx.execute(sql`
        select sum(pg_stat_get_xact_tuples_returned(indexrelid))::float8 as read
        from pg_index where indrelid = 'dispatches'::regclass`);
    });
    expect(read).toBeGreaterThanOrEqual(3000);
    expect(read).toBeLessThan(10 * 3000);
  });
});
