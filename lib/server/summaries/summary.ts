import { type SQL, sql } from "drizzle-orm";
import { formatInstant } from "@/lib/base/units";
import type { Database } from "@/lib/server/db/database";
import type { Scope } from "@/lib/server/filter/filter";
import { LONGEST_SPAN, type Stretch } from "@/lib/server/rollups/views";

/** The SQL type of each column, by its name. */
type Columns = Record<string, "text" | "boolean" | "int" | "bigint" | "numeric" | "float8">;

/**
 * A query whose answer is kept for each bucket of time. Rows with the same keys are merged, so a reader must group by
 * keys and add up sums, and then gets the same from what is kept as from `rows`. A change to one must raise `SUMMARY_VERSION`.
 */
export interface Summary {
  name: string;
  keys: Columns;
  sums: Columns;
  /** Merged by taking the highest. */
  highest?: Columns;
  /** For the dispatches that the scope selects: these columns, and the `started_at` of the dispatch behind each row. */
  rows(scope: Scope, tx: Database): SQL | Promise<SQL>;
}

/** The lengths of the buckets in quarter hours: 15 minutes, 4 hours and 4 days. */
export const SPANS = [1, 16, LONGEST_SPAN];

export function columnsOf({ keys, sums, highest }: Summary): Columns {
  return { ...keys, ...sums, ...highest };
}

/** Over a row of `summaries`, a select list that gives back the rows that it holds. Each column takes time to parse. */
export function unpacked(summary: Summary, names: readonly string[]): SQL {
  const columns = columnsOf(summary);
  const place = (name: string) => Object.keys(columns).indexOf(name) + 1;
  return sql.raw(names.map((name) => `unnest(columns[${place(name)}]::${columns[name]}[]) as ${name}`).join(", "));
}

export function startedIn(stretches: readonly Stretch[]): SQL {
  const within = ({ from, to }: Stretch) =>
    sql`dispatches.started_at >= ${formatInstant(from)}::timestamptz and dispatches.started_at < ${formatInstant(to)}::timestamptz`;
  return sql.join(stretches.map(within), sql` or `);
}
