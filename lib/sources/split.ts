import type { Parsed } from "./json-text";
import { RecordSplitter } from "./splitter";

/** One JSON value from a body, or why the text there is none. In an array, `line` is the position. */
export type Piece = Parsed & { line: number };

/** Splits a whole body into records. */
export function* splitRecords(body: string): Generator<Piece> {
  for (const { position, ...piece } of new RecordSplitter().end(body)) yield { ...piece, line: position ?? piece.line };
}
