import { z } from "zod";
import { digestOf } from "@/lib/base/digest";
import { id, optional, storedId } from "@/lib/contract/schemas/fields";
import type { LineNote } from "@/lib/contract/schemas/ingest";
import { RecordError, shown, validate } from "@/lib/contract/schemas/validate";
import { masked } from "@/lib/core/ledger/masked";
import { isFields } from "@/lib/core/ledger/raw-usage";
import { contentId } from "./identity";
import type { Piece } from "./json/splitter";
import { whyUnread } from "./near-formats";
import type { BodyContext, Defaults, JsonObject, Reading, Source } from "./source";
import { SOURCES } from "./sources";
import { respelled } from "./spelling";

export type Note = Omit<LineNote, "line">;

/** What became of one record. `foreign`: it is JSON, and of no format that Legwork reads. */
export type Outcome = { warnings: Note[] } & ({ error: Note; foreign: boolean } | Read);

export interface Identity {
  /** The record had no id of its own, so it is known by its content. */
  anonymous: boolean;
  /** It came through an importer, which counted the records like it over its whole file. */
  imported: boolean;
  /** The id and digest that storage format 1 gave it, where either is another. */
  former?: { id: string; digest: string };
}

interface Read extends Identity {
  reading: Reading;
  /** Its kept fields alone, masked, as a record that reads the same in any request with the same defaults. */
  standalone(): JsonObject;
}

export interface ReaderOptions {
  defaults: Defaults;
  arrivedAt: number;
  /** An import sets this only once it meets a span or a log. */
  tagAttributes?: readonly string[];
  /** Counts one more record with this digest, and says how many there were before it. */
  countBefore(digest: string): number;
  /** The folders and name of the file, where that is known. Some formats take their session from it. */
  path?: readonly string[];
  /** The session to use in place of the one that the path gives, where another file has taken that. */
  renamedTo?: string;
}

/**
 * What a record learnt from the file that it was taken out of, and from its text before that was masked. It lies outside
 * every format's own fields, so the record's digest, and whether it looks like Vakyartha's, are as in the whole file.
 */
const FROM_FILE = "_import";
const digest = z.string().regex(/^[\da-f]{32}(\.([\da-f]{32})?)?$/, "expected a digest");
const fromFileSchema = z.object({
  [FROM_FILE]: optional(
    z.object({
      id: optional(id),
      session_id: optional(id),
      digest: optional(digest),
      copy_key: optional(digest),
      former: optional(z.object({ id: storedId, digest })),
    }),
  ),
});

const MOST_UNUSABLE_FIELDS = 20;

/** Reads the pieces of one body or file, which must come in order. A piece that is a batch has several records. */
export function recordReader(options: ReaderOptions) {
  const { defaults, arrivedAt, countBefore, path, renamedTo } = options;
  let headerSessionId: string | null = null;
  const sessionsByPath = new Map(
    path && SOURCES.map((source) => [source, id.safeParse(source.sessionOfFile?.(path)).data]),
  );

  function nextId(session: string | null, content: string): string {
    return contentId(session, content, countBefore(digestOf([session, content])));
  }

  function read(source: Source, record: JsonObject, warnings: Note[], formerly?: Identity["former"]): Read {
    const fromFile = FROM_FILE in record ? validate(fromFileSchema, record)[FROM_FILE] : undefined;
    const byPath = sessionsByPath.get(source) ?? null;
    const sessionId = fromFile?.session_id ?? defaults.sessionId ?? (byPath && (renamedTo ?? byPath));
    let ownId: string | undefined;
    let former = fromFile?.former ?? formerly;
    const body: BodyContext = {
      defaults: sessionId === defaults.sessionId ? defaults : { ...defaults, sessionId },
      arrivedAt,
      tagAttributes: options.tagAttributes ?? [],
      headerSessionId,
      identify(session, whole) {
        // Format 1 knew only the first layer of a digest, and only the name that a path gives.
        const [first = whole, added] = whole.split(".");
        const formerSession = session === renamedTo ? byPath : session;
        ownId = fromFile?.id ?? nextId(session, added ? whole : first);
        if (!fromFile && (added || formerSession !== session)) {
          former ??= { id: nextId(formerSession, first), digest: first };
        }
        return ownId;
      },
      warn: (path, message) => warnings.push({ path, message }),
    };
    const reading = masked(source.read(record, body));
    headerSessionId = body.headerSessionId;
    if (fromFile?.digest && reading.kind !== "skip") reading.digest = fromFile.digest;
    if (fromFile?.copy_key && reading.kind === "part") reading.part.copyKey = fromFile.copy_key;

    function standalone(): JsonObject {
      const session = (source.followsHeader && body.headerSessionId) || sessionId;
      const kept = source.kept(record, reading);
      const clean = masked(kept);
      const learnt = {
        id: ownId,
        session_id: session === defaults.sessionId ? undefined : masked(session),
        digest: clean !== kept && "digest" in reading ? reading.digest : undefined,
        copy_key: clean !== kept && reading.kind === "part" ? reading.part.copyKey : undefined,
        former,
      };
      return Object.values(learnt).some(Boolean) ? { ...clean, [FROM_FILE]: learnt } : clean;
    }
    return { reading, anonymous: ownId !== undefined, imported: fromFile !== undefined, former, standalone };
  }

  /** Format 1 passed over keys in other letter cases. It took such a record, so a bad value there cannot cost it now. */
  function readRespelled(source: Source, record: JsonObject, warnings: Note[]): Read {
    const unusable: Note[] = [];
    let formerly: Identity["former"] | null;
    while (true) {
      const notes = [...unusable];
      const except = unusable.map((note) => note.path);
      const spelled =
        source.keys && respelled(record, source.keys, (path, message) => notes.push({ path, message }), except);
      if (spelled && spelled !== record && formerly === undefined) formerly = asFormat1Read(source, record);
      try {
        const result = read(source, spelled ?? record, notes, formerly ?? undefined);
        warnings.push(...notes);
        return result;
      } catch (error) {
        if (!(error instanceof RecordError) || !formerly || unusable.length >= MOST_UNUSABLE_FIELDS) throw error;
        const field = error.path.match(/^(attempts\.\d+\.)?\w*/)?.[0] ?? "";
        unusable.push({ path: field, message: `left out: ${error.message}` });
      }
    }
  }

  function asFormat1Read(source: Source, record: JsonObject): Identity["former"] | null {
    try {
      if (!source.recognises(record)) return null;
      const { reading, former } = read(source, record, []);
      if (reading.kind !== "dispatch" && reading.kind !== "event") return null;
      const stored = reading.kind === "dispatch" ? reading.dispatch : reading.event;
      return former ?? { id: stored.id, digest: reading.digest.split(".")[0] ?? "" };
    } catch (error) {
      if (error instanceof RecordError) return null;
      throw error;
    }
  }

  function outcomeOf(value: unknown): Outcome {
    if (!isFields(value)) {
      // Loose text may be a conversation, and errors are stored.
      return refusal(`expected an object, got ${typeof value === "string" ? "text" : shown(value)}`, true);
    }
    const source =
      SOURCES.find((candidate) => candidate.recognises(value)) ??
      SOURCES.find(({ keys, recognises }) => keys && recognises(respelled(value, keys, () => undefined)));
    if (!source) return refusal(whyUnread(value), true);
    const warnings: Note[] = [];
    try {
      const result = readRespelled(source, value, warnings);
      return { warnings: warnings.map(maskedNote), ...result };
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
      return { warnings: [], error: maskedNote(error), foreign: false };
    }
  }

  return function* outcomesOf(piece: Piece): Generator<Outcome> {
    const unpacked = "problem" in piece ? piece : recordsIn(piece.value);
    if ("problem" in unpacked) yield refusal(unpacked.problem, false);
    else for (const record of unpacked) yield outcomeOf(record);
  };
}

function recordsIn(value: unknown): unknown[] | { problem: string } {
  if (!isFields(value)) return [value];
  try {
    return (
      SOURCES.reduce<unknown[] | null>((found, source) => found ?? source.unpack?.(value) ?? null, null) ?? [value]
    );
  } catch (error) {
    if (!(error instanceof RecordError)) throw error;
    return { problem: `${error.path}: ${error.message}` };
  }
}

function refusal(message: string, foreign: boolean): Outcome {
  return { warnings: [], error: maskedNote({ path: "", message }), foreign };
}

/** A path holds the record's own keys, and a message may quote a value. */
function maskedNote({ path, message }: Note): Note {
  return { path: masked(path), message: masked(message) };
}
