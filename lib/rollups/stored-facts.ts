import { type Column, type SQL, sql } from "drizzle-orm";
import { attempts, dispatches } from "@/lib/db/schema";
import { ATTEMPT_FIELDS, DISPATCH_FIELDS } from "./facts";

/** As `encodeFacts` writes it: a time in epoch milliseconds, and dollars as text. */
function encoded(column: Column): SQL {
  if (column === dispatches.startedAt) return sql`(extract(epoch from ${column}) * 1000)::bigint`;
  return column.getSQLType().startsWith("numeric") ? sql`${column}::text` : sql`${column}`;
}

const listOf = (columns: readonly Column[]) => sql.join(columns.map(encoded), sql`, `);

/** Over rows of `dispatches`, an aggregate that gives their facts in the form that `decodeFacts` reads. */
export const STORED_FACTS = sql<string>`coalesce(json_agg(json_build_array(
  ${listOf(DISPATCH_FIELDS.map((field) => dispatches[field]))},
  array(
    select json_build_array(${listOf(ATTEMPT_FIELDS.map((field) => attempts[field]))}) from attempts
    where attempts.project_id = dispatches.project_id and attempts.dispatch_id = dispatches.id
  )))::text, '[]')`;
