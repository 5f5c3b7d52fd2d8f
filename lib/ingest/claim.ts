import { slices } from "@/lib/db/bulk";
import type { ReadLine } from "@/lib/sources/read-body";

/** `conflict`: the id is known, with other content. */
export type Verdict = "accepted" | "duplicate" | "conflict";

export interface Keyed {
  key: string;
  digest: string;
}

interface Table<Line> {
  keyOf(line: Line): Keyed;
  /** Stores those whose keys are free, and returns their keys. */
  insert(lines: readonly Line[]): Promise<string[]>;
  stored(lines: readonly Line[]): Promise<Keyed[]>;
}

/** Stores the records that are new, and says of each line whether it was. The primary key settles any race. */
export async function claim<Line extends ReadLine>(
  lines: readonly Line[],
  table: Table<Line>,
): Promise<Map<Line, Verdict>> {
  if (lines.length === 0) return new Map();

  const firsts = new Map(lines.toReversed().map((line) => [table.keyOf(line).key, line]));
  // In order of key, so that two overlapping batches cannot each wait for a row that the other has inserted.
  const candidates = [...firsts].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, line]) => line);
  const inserted = new Set<string>();
  for (const slice of slices(candidates)) for (const key of await table.insert(slice)) inserted.add(key);

  const known = candidates.filter((line) => !inserted.has(table.keyOf(line).key));
  const standing = [...candidates.map(table.keyOf), ...(known.length > 0 ? await table.stored(known) : [])];
  const digests = new Map(standing.map(({ key, digest }) => [key, digest]));

  return new Map(
    lines.map((line): [Line, Verdict] => {
      const { key, digest } = table.keyOf(line);
      if (inserted.has(key) && firsts.get(key) === line) return [line, "accepted"];
      return [line, digests.get(key) === digest ? "duplicate" : "conflict"];
    }),
  );
}
