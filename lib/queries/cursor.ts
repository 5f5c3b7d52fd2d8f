import { z } from "zod";
import { LegworkError } from "@/lib/errors";
import { id } from "@/lib/sources/fields";

/** A place in a list that is ordered by time and then by id. */
export interface Position {
  at: number;
  id: string;
}

const encoded = z.tuple([z.int().min(Date.UTC(1000, 0)).max(Date.UTC(9999, 0)), id]);

export function encodeCursor(position: Position): string {
  return Buffer.from(JSON.stringify([position.at, position.id])).toString("base64url");
}

export function decodeCursor(cursor: string): Position {
  try {
    const [at, id] = encoded.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
    return { at, id };
  } catch {
    throw new LegworkError("invalid", "cursor: not one that Legwork gave out; pass the previous page's next_cursor.");
  }
}
