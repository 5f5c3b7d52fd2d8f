import type { Dispatch } from "@/lib/ledger/dispatch";
import type { LineNote } from "@/lib/wire/ingest";
import { digestOf } from "./digest";
import { assembleAll } from "./group";
import { whyUnread } from "./near-formats";
import type { BodyContext, Defaults, JsonObject, Reading } from "./source";
import { SOURCES } from "./sources";
import { type Piece, splitRecords } from "./split";
import { RecordError, shown } from "./validate";

export interface ReadLine<Kind extends Reading = Reading> {
  line: number;
  reading: Kind;
  /** The record had no id of its own, so it is known by its content. */
  anonymous: boolean;
}

export interface ReadBody {
  lines: ReadLine[];
  errors: LineNote[];
  warnings: LineNote[];
}

export const NO_DEFAULTS: Defaults = { sessionId: null, runtime: null, tags: {} };

/** Reads every record in a body. One bad record never costs the others. `onRecord` gets null for such a one. */
export function readBody(
  pieces: Iterable<Piece>,
  defaults: Defaults,
  arrivedAt: number,
  onRecord?: (reading: Reading | null) => void,
): ReadBody {
  const result: ReadBody = { lines: [], errors: [], warnings: [] };
  const timesSeen = new Map<string, number>();
  let current = { line: 0, anonymous: false };

  const body: BodyContext = {
    defaults,
    arrivedAt,
    headerSessionId: null,
    identify(sessionId, digest) {
      const key = JSON.stringify([sessionId, digest]);
      const before = timesSeen.get(key) ?? 0;
      timesSeen.set(key, before + 1);
      current.anonymous = true;
      return `lw_${digestOf([sessionId, digest, before])}`;
    },
    warn: (path, message) => result.warnings.push({ line: current.line, path, message }),
  };

  for (const piece of unpacked(pieces)) {
    current = { line: piece.line, anonymous: false };
    try {
      const reading = readPiece(piece, body);
      result.lines.push({ ...current, reading });
      onRecord?.(reading);
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
      result.errors.push({ line: piece.line, path: error.path, message: error.message });
      onRecord?.(null);
    }
  }
  return result;
}

/** The dispatches in a whole file, with no database. It throws at a record that cannot be read. */
export function dispatchesIn(text: string, defaults: Partial<Defaults> = {}, arrivedAt = 0): Dispatch[] {
  const { lines, errors } = readBody(splitRecords(text), { ...NO_DEFAULTS, ...defaults }, arrivedAt);
  const [error] = errors;
  if (error) throw new RecordError(error.path, `line ${error.line}, ${error.path}: ${error.message}`);
  const whole = lines.flatMap(({ reading }) => (reading.kind === "dispatch" ? [reading.dispatch] : []));
  const parts = lines.flatMap(({ reading }) => (reading.kind === "part" ? [reading.part] : []));
  return [...whole, ...Array.from(assembleAll(parts), ({ dispatch }) => dispatch)];
}

/** A batch's records all have the batch's line. */
function* unpacked(pieces: Iterable<Piece>): Generator<Piece> {
  for (const piece of pieces) {
    try {
      const batch = "value" in piece && isObject(piece.value) ? recordsIn(piece.value) : null;
      yield* batch?.map((value) => ({ line: piece.line, value })) ?? [piece];
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
      yield { line: piece.line, problem: `${error.path}: ${error.message}` };
    }
  }
}

function recordsIn(value: JsonObject): unknown[] | null {
  return SOURCES.reduce<unknown[] | null>((found, source) => found ?? source.unpack?.(value) ?? null, null);
}

function readPiece(piece: Piece, body: BodyContext): Reading {
  if ("problem" in piece) throw new RecordError("", piece.problem);
  const { value } = piece;
  if (!isObject(value)) {
    // Loose text may be a conversation, and errors are stored.
    throw new RecordError("", `expected an object, got ${typeof value === "string" ? "text" : shown(value)}`);
  }
  const source = SOURCES.find((candidate) => candidate.recognises(value));
  if (!source) throw new RecordError("", whyUnread(value));
  return source.read(value, body);
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
