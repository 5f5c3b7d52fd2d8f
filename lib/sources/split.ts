import type { Parsed } from "./json-text";
import { RecordSplitter } from "./splitter";

/** One JSON value from a body, or why the text there is none. In an array, `line` is the position. */
export type Piece = Parsed & { line: number };

/** Splits a whole body into records. */
export function* splitRecords(body: string): Generator<Piece> {
  for (const piece of new RecordSplitter().end(body)) {
    const line = piece.position ?? piece.line;
    yield "value" in piece ? { line, value: piece.value } : { line, problem: piece.problem };
  }
}
