import { type Column, type SQL, sql } from "drizzle-orm";

/** In the form that the driver parses into what the schema promises. */
function asRead(column: Column): SQL {
  const type = column.getSQLType();
  if (type.startsWith("timestamp")) return sql`round(date_part('epoch', ${column}) * 1000)`;
  return type === "bigint" ? sql`${column}::float8` : sql`${column}`;
}

/** Columns under their names in code. For long reads, where Drizzle's mapping of each value costs more than the query. */
export function selectList(columns: Record<string, Column>): SQL {
  const named = Object.entries(columns).map(([name, column]) => sql`${asRead(column)} as ${sql.identifier(name)}`);
  return sql.join(named, sql`, `);
}
