import { z } from "zod";
import { MAX_RETENTION_DAYS } from "@/lib/wire/project";

// A backup is gzipped JSON Lines: a header; for each project its own line, then lines of rows; and an end.
// Rows are written and read by Postgres and are never parsed here, where exact decimals would become floats.

export const FORMAT = "legwork-backup";

export const headerSchema = z.object({ format: z.literal(FORMAT), schema: z.int().min(1), created_at: z.string() });
export const projectSchema = z.object({
  project: z.string(),
  retention_days: z.int().min(1).max(MAX_RETENTION_DAYS).nullable(),
});
export const endSchema = z.object({ end: z.literal(true), rows: z.int() });

const ROWS_LINE = /^\{"table":"(\w+)","rows":(.*)\}$/s;

export function rowsLine(table: string, rows: string): string {
  return `{"table":"${table}","rows":${rows}}\n`;
}

/** Null for a line of another kind. `rows` is a JSON array, as text. */
export function rowsIn(line: string): { table: string; rows: string } | null {
  const [, table, rows] = line.match(ROWS_LINE) ?? [];
  return table && rows ? { table, rows } : null;
}
