import type { Part } from "../source";
import type { LineData, LineType } from "./lines";

export type Line<Type extends LineType = LineType> = LineData<Type> & Pick<Part, "id" | "at" | "tags">;

/** From one `inference.started` to the next, or to the end of the turn. Roder writes no call id. */
export interface Call {
  started: Line<"started">;
  lines: Line[];
  /** Another call began after it. */
  followed: boolean;
}

export function linesOf<Type extends LineType>(call: Call, type: Type): Line<Type>[] {
  return call.lines.filter((line) => line.type === type) as Line<Type>[];
}

/** The stream retry or context recovery that carries a call on into the next. */
export function continuationOf(call: Call): Line<"retry"> | undefined {
  return linesOf(call, "retry").find(({ decision = "retry" }) => decision === "retry");
}

/** A turn's calls, in runs that each make one dispatch. Lines go by `seq`, since their times can run backwards. */
export function callsByDispatch(parts: readonly Part<LineData>[]): [Call, ...Call[]][] {
  const lines = parts.map(({ id, at, tags, data }): Line => ({ ...data, id, at, tags }));
  lines.sort((a, b) => a.seq - b.seq || (a.id < b.id ? -1 : 1));

  const runs: [Call, ...Call[]][] = [];
  let current: Call | undefined;
  for (const line of lines) {
    if (line.type !== "started") {
      current?.lines.push(line);
      continue;
    }
    const call = { started: line, lines: [], followed: false };
    if (current) current.followed = true;
    if (current && continuationOf(current)) runs.at(-1)?.push(call);
    else runs.push([call]);
    current = call;
  }
  return runs;
}
