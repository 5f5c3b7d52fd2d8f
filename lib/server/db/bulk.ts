import { type Column, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";

/** A statement's rows are in memory several times over while it is built, so a long list goes in slices. */
const SLICE_SIZE = 2000;

/** Consecutive slices, each ending with the item that fills it. */
export function* slices<Item>(items: readonly Item[], sizeOf: (item: Item) => number = () => 1): Generator<Item[]> {
  let [slice, size]: [Item[], number] = [[], 0];
  for (const item of items) {
    slice.push(item);
    size += sizeOf(item);
    if (size < SLICE_SIZE) continue;
    yield slice;
    [slice, size] = [[], 0];
  }
  if (slice.length > 0) yield slice;
}

/** A list as one parameter, however long it is. */
export function textArray(values: readonly (string | null)[]): SQL {
  return sql`${arrayLiteral(values)}::text[]`;
}

export function wholeNumbers(numbers: readonly number[]): SQL {
  return sql`${arrayLiteral(numbers)}::int[]`;
}

/** A whole number, written into the statement. One with no parameters is one message to the database, and any other five. */
export function inline(whole: number): SQL {
  return sql.raw(BigInt(whole).toString());
}

export function isAnyOf(column: Column | SQL, values: readonly string[]): SQL {
  return sql`${column} = any(${textArray(values)})`;
}

/** Rows as a table expression named `given`, with one array parameter for each of these columns. */
export function unnest<Row>(columns: Partial<Record<keyof Row, Column>>, rows: readonly Row[]): SQL {
  const entries = Object.entries(columns) as [keyof Row, Column][];
  const arrays: string[] = [];
  const unnested = entries.map(([key, column], index) => {
    const [values, type] = [rows.map((row) => row[key]), column.getSQLType()];
    // Many columns are empty in every row, and need no array. The first has one, to give the number of rows.
    if (index > 0 && values.every((value) => value === null)) return `null::${type}`;
    // Dates are slow both to write and to parse, so times go as numbers.
    const isTime = type === "timestamp with time zone";
    arrays.push(arrayLiteral(isTime ? values.map(wholeMs) : driverValues(column, values)));
    return isTime ? INSTANT_AT.replace("?", "unnest(?::bigint[])") : `unnest(?::${type}[])`;
  });
  // In a select list the arrays are read in step. In `from`, each would first be copied to a store of its own.
  const names = namesOf(entries.map(([, column]) => column));
  return withParameters(`(select ${unnested.join(", ")}) as given (${names})`, arrays);
}

/** Puts a parameter in the place of each `?`. Nesting a fragment for each column would cost more than a few rows do. */
function withParameters(text: string, parameters: readonly unknown[]): SQL {
  const parts = text.split("?");
  return sql(Object.assign(parts, { raw: parts }), ...parameters);
}

function wholeMs(ms: unknown): number | null {
  return ms === null ? null : Math.trunc(ms as number);
}

/** The product is a float, so it is rounded back to a whole millisecond. */
const INSTANT_AT = "('epoch'::timestamptz + ? * interval '1 ms')::timestamptz(3)";

/** The time at these epoch milliseconds. */
export function instantAt(ms: SQL): SQL {
  return withParameters(INSTANT_AT, [ms]);
}

/** A column's values as the driver takes them. Neighbours are often alike, and are then converted once. */
function driverValues(column: Column, values: readonly unknown[]): unknown[] {
  let [previous, converted]: unknown[] = [null, null];
  return values.map((value) => {
    if (value !== previous) converted = value === null ? null : column.mapToDriverValue(value);
    previous = value;
    return converted;
  });
}

/** An escape that JSON has and Postgres's arrays lack. */
const FOREIGN_ESCAPE = /\\[^"\\]/;

/** Texts, finite numbers and flags as Postgres writes an array. Their JSON is nearly that, and much quicker to make. */
function arrayLiteral(values: readonly unknown[]): string {
  const json = JSON.stringify(values).slice(1, -1);
  if (!FOREIGN_ESCAPE.test(json)) return `{${json}}`;
  const elements = values.map((value) => (value === null ? "null" : `"${String(value).replace(/["\\]/g, "\\$&")}"`));
  return `{${elements.join(",")}}`;
}

/** One statement that inserts any number of rows, in the order given. */
export function insertAll<Table extends PgTable>(table: Table, rows: readonly Table["$inferSelect"][]): SQL {
  const columns: Record<string, Column> = getTableColumns(table);
  const given = unnest<Record<string, unknown>>(columns, rows);
  return sql`insert into ${table} (${sql.raw(namesOf(Object.values(columns)))}) select * from ${given}`;
}

/** The same, but it passes over the rows whose key is taken. */
export function insertNew<Table extends PgTable>(table: Table, rows: readonly Table["$inferSelect"][]): SQL {
  return sql`${insertAll(table, rows)} on conflict do nothing`;
}

function namesOf(columns: readonly Column[]): string {
  return columns.map(({ name }) => `"${name}"`).join(", ");
}
