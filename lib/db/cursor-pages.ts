import { type SQL, sql } from "drizzle-orm";
import type { Database } from "./database";

const PAGE_ROWS = 1000;

/** A query's rows, a page at a time, through a cursor. Only one may be open in a transaction. */
export async function* cursorPages<Row extends Record<string, unknown>>(
  tx: Database,
  query: SQL,
): AsyncGenerator<Row[]> {
  await tx.execute(sql`declare pages no scroll cursor for ${query}`);
  for (let more = true; more; ) {
    const page = await tx.execute<Row>(sql.raw(`fetch ${PAGE_ROWS} from pages`));
    more = page.length === PAGE_ROWS;
    yield page as Row[];
  }
  await tx.execute(sql`close pages`);
}
