import type { Dispatch } from "@/lib/ledger/dispatch";
import type { LineNote } from "@/lib/wire/ingest";
import { assembleAll } from "./group";
import { recordReader } from "./reader";
import type { Defaults, Reading } from "./source";
import { type Piece, splitRecords } from "./split";
import { RecordError } from "./validate";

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

/** Reads every record in a body. One bad record never costs the others. */
export function readBody(pieces: Iterable<Piece>, defaults: Defaults, arrivedAt: number): ReadBody {
  const body = emptyBody();
  Array.from(readInto(body, pieces, defaults, arrivedAt));
  return body;
}

export function emptyBody(): ReadBody {
  return { lines: [], errors: [], warnings: [] };
}

/** The same, a record at a time. It yields each one's reading, or null for a bad one. */
export function* readInto(
  result: ReadBody,
  pieces: Iterable<Piece>,
  defaults: Defaults,
  arrivedAt: number,
): Generator<Reading | null> {
  const timesSeen = new Map<string, number>();
  const outcomesOf = recordReader({
    defaults,
    arrivedAt,
    countBefore(digest) {
      const before = timesSeen.get(digest) ?? 0;
      timesSeen.set(digest, before + 1);
      return before;
    },
  });

  for (const piece of pieces) {
    const { line } = piece;
    for (const outcome of outcomesOf(piece)) {
      for (const warning of outcome.warnings) result.warnings.push({ line, ...warning });
      if ("error" in outcome) result.errors.push({ line, ...outcome.error });
      else result.lines.push({ line, anonymous: outcome.anonymous, reading: outcome.reading });
      yield "error" in outcome ? null : outcome.reading;
    }
  }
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
