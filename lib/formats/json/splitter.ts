import { whyNotText } from "@/lib/formats/near-formats";
import { Cursor } from "./cursor";
import { extentOf, type Parsed, parse } from "./parse";

/** A JSON value or why the text there is none, with the line that it starts on and, in an array, its position. */
export type PlacedPiece = Parsed & { line: number; position: number | null };

/** A longer record would not fit in a request. */
const MAX_RECORD_LENGTH = 64 * 1024 * 1024;
const TOO_LONG = "over 64 MiB long, which is too much for one record";

/** Enough of a file's start to tell text from binary data. */
const FIRST_SCAN_LENGTH = 64 * 1024;

/** How many times longer an unfinished line may grow before it is scanned again. */
const LINE_GROWTH = 256;

const SPACE = /\s*/y;
const BETWEEN_RECORDS = /[\s,]*/y;
const ARRAY_OF_RECORDS = /\[\s*[{\]]/y;
// This looser pattern applies only at the start of a file. Further on, `[` is more likely to open a line of a log.
const ANY_ARRAY = /\[\s*([{\]["]|(null|true|false|-?[\d.]+)\s*,)/y;
const UNDECIDED_ARRAY = /\[\s*([\w.-]+\s*)?$/y;
const LOOSE_ELEMENT = /[^,\]\n]*/y;

/** With no `end`, the record is broken so badly that only the lines after it can tell where the next begins. */
type Found = Parsed & { end?: number };

/**
 * Splits text into records as it arrives: one object, an array, JSON Lines, or objects that are pretty-printed or run
 * together. It holds one record at a time, and finds the same ones wherever the text is cut. A broken record is
 * reported, and reading goes on with the next.
 */
export class RecordSplitter {
  inArray = false;
  private readonly cursor = new Cursor();
  private kind: "unseen" | "binary" | "text" | "array" = "unseen";
  private records = 0;
  private broken: { indent: number; line: number } | null = null;
  /** Where the latest record began. */
  private lastLine = 0;
  private lineTried = 0;
  private rescanAtLength = FIRST_SCAN_LENGTH;

  /** May hold records back until more text has come, so that a long one is not searched again for each piece. */
  *push(text: string): Generator<PlacedPiece> {
    if (this.kind === "binary") return;
    const endsLine = this.kind !== "unseen" && !this.cursor.lineIsWhole && text.includes("\n");
    this.cursor.append(text);
    if (endsLine || this.cursor.ahead >= this.rescanAtLength) yield* this.scan(false);
  }

  /** Every record that is whole so far. */
  flush(): Generator<PlacedPiece> {
    return this.scan(false);
  }

  /** Yields the remaining records. One that is still not whole is reported as broken. */
  end(lastText = ""): Generator<PlacedPiece> {
    this.cursor.append(lastText);
    return this.scan(true);
  }

  private *scan(final: boolean): Generator<PlacedPiece> {
    const { cursor } = this;
    if (this.kind === "binary") return;
    cursor.gather();
    const binary = this.kind === "unseen" && whyNotText(cursor.text);
    if (binary) {
      this.kind = "binary";
      return yield { line: 1, position: null, problem: binary };
    }

    while (this.reachRecord(final)) {
      const found = this.find(final) ?? (cursor.ahead > MAX_RECORD_LENGTH ? { problem: TOO_LONG } : null);
      if (!found) break;
      const { end, ...parsed }: Found = found;
      const { line, indent } = cursor;
      if (end === undefined) this.broken = { indent, line };
      else cursor.moveTo(end);
      this.records += 1;
      this.lastLine = line;
      yield { line, position: this.kind === "array" ? this.records : null, ...parsed };
    }
    // This lets go of the text that has been read.
    if (final) cursor.gather();
    // Each scan copies the record, so an unfinished line is seldom scanned again: `push` scans when the line ends.
    const growth = this.kind === "text" && this.lastLine < cursor.line && !cursor.lineIsWhole ? LINE_GROWTH : 2;
    this.rescanAtLength = Math.min(growth * cursor.ahead, MAX_RECORD_LENGTH + 1);
  }

  /** Moves to where the next record starts. False if the text so far does not show that. */
  private reachRecord(final: boolean): boolean {
    const { cursor } = this;
    this.leaveBroken();
    while (true) {
      cursor.skip(BETWEEN_RECORDS);
      if (cursor.atEnd) return false;
      if (!this.inArray && !final && cursor.ahead < FIRST_SCAN_LENGTH && cursor.match(UNDECIDED_ARRAY)) return false;
      const opening = this.kind === "unseen" ? ANY_ARRAY : ARRAY_OF_RECORDS;
      const atBracket = this.inArray ? cursor.text[cursor.at] === "]" : cursor.match(opening) !== null;
      if (this.kind === "unseen") this.kind = atBracket ? "array" : "text";
      if (!atBracket) return true;
      this.inArray = !this.inArray;
      cursor.moveTo(cursor.at + 1);
    }
  }

  /** Skips a broken record, up to the next line that is neither indented within it nor its closing brace. */
  private leaveBroken(): void {
    const { cursor } = this;
    while (this.broken) {
      if (cursor.line === this.broken.line) cursor.moveTo(cursor.lineEnd + 1);
      cursor.skip(SPACE);
      if (cursor.atEnd) return;
      if (cursor.indent > this.broken.indent) this.broken.line = cursor.line;
      else this.broken = null;
      if (!this.broken && cursor.text[cursor.at] === "}") cursor.moveTo(cursor.at + 1);
    }
  }

  /** The record at the cursor, or null until more text has come. */
  private find(final: boolean): Found | null {
    const { text, at, lineEnd } = this.cursor;
    if (!(this.inArray ? '{["' : "{").includes(text.charAt(at))) {
      const end = this.inArray ? at + (this.cursor.match(LOOSE_ELEMENT)?.length ?? 1) : lineEnd;
      return end < text.length || final ? { ...parse(text.slice(at, end)), end } : null;
    }
    const wholeLine = this.wholeLine(final);
    if (wholeLine) return wholeLine;

    const extent = extentOf(text, at, lineEnd);
    if ("problem" in extent) return extent.ranOut && !final ? null : { problem: extent.problem };
    const parsed = parse(text.slice(at, extent.end));
    return "value" in parsed || extent.end <= lineEnd ? { end: extent.end, ...parsed } : parsed;
  }

  /** A short cut for JSON Lines, tried once on each line. */
  private wholeLine(final: boolean): Found | null {
    const { text, at, line, lineEnd, lineIsWhole } = this.cursor;
    if (!(lineIsWhole || final) || this.lineTried === line || text[lineEnd - 1] !== "}") return null;
    this.lineTried = line;
    const parsed = parse(text.slice(at, lineEnd));
    return "value" in parsed ? { value: parsed.value, end: lineEnd } : null;
  }
}

/** One JSON value from a body, or why the text there is none. In an array, `line` is the position. */
export type Piece = Parsed & { line: number; inArray?: boolean };

/** Splits a whole body into records. */
export function splitRecords(body: string): Generator<Piece> {
  // A generator keeps its arguments even once it is done, and this one may be 64 MiB.
  return numbered(new RecordSplitter().end(body));
}

function* numbered(pieces: Iterable<PlacedPiece>): Generator<Piece> {
  for (const piece of pieces) {
    const line = piece.position ?? piece.line;
    yield "value" in piece
      ? { line, value: piece.value, inArray: piece.position !== null }
      : { line, problem: piece.problem };
  }
}
