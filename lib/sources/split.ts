import { MAX_DEPTH, TOO_DEEP, whyTooBig } from "./json-size";
import { whyNotText } from "./near-formats";

/** One JSON value from a body, or why the text there is none. */
export type Piece = { line: number; value: unknown } | { line: number; problem: string };

const BETWEEN_RECORDS = /[\s,]*/y;
const ARRAY_OF_RECORDS = /\[\s*[{\]]/y;
const STRING_OR_BRACKET = /["{}[\]]/g;
const STRING_STOP = /\\.|["\n]/g;
const LOOSE_ELEMENT = /[^,\]\n]*/y;

/**
 * Splits a body into records: one object, an array, JSON Lines, or objects that are pretty-printed or run together.
 * A broken record is reported, and reading goes on with the next, which `JSON.parse` alone cannot do.
 */
export function* splitRecords(body: string): Generator<Piece> {
  const binary = whyNotText(body);
  if (binary) return yield { line: 1, problem: binary };

  const text = body.replace(/\r\n?/g, "\n");
  const start = text.search(/\S/);
  const whole = text[start] === "[" ? parse(text.trim()) : null;
  if (whole && "value" in whole && Array.isArray(whole.value)) {
    yield* whole.value.map((value, index) => ({ line: index + 1, value }));
    return;
  }

  const numberByPosition = start >= 0 && matchAt(ARRAY_OF_RECORDS, text, start) !== null;
  let [at, line, lineEnd, position, inArray] = [0, 0, -1, 0, false];
  let firstOnLine = true;
  while (true) {
    at += matchAt(BETWEEN_RECORDS, text, at)?.length ?? 0;
    if (at >= text.length) return;
    for (; lineEnd < at; line += 1, firstOnLine = true) lineEnd = endOfLine(text, lineEnd + 1);

    if (inArray ? text[at] === "]" : matchAt(ARRAY_OF_RECORDS, text, at) !== null) {
      [at, inArray] = [at + 1, !inArray];
      continue;
    }
    const { end, ...read } = readRecord(text, at, { lineEnd, inArray, firstOnLine });
    position += 1;
    yield { line: numberByPosition ? position : line, ...read };
    [at, firstOnLine] = [end, false];
  }
}

type Parsed = { value: unknown } | { problem: string };

interface Place {
  lineEnd: number;
  inArray: boolean;
  firstOnLine: boolean;
}

function readRecord(text: string, at: number, { lineEnd, inArray, firstOnLine }: Place): Parsed & { end: number } {
  if (text[at] !== "{") {
    const end = inArray ? at + (matchAt(LOOSE_ELEMENT, text, at)?.length ?? 1) : lineEnd;
    return { ...parse(text.slice(at, end)), end };
  }
  const wholeLine = firstOnLine && text[lineEnd - 1] === "}" ? parse(text.slice(at, lineEnd)) : null;
  if (wholeLine && "value" in wholeLine) return { ...wholeLine, end: lineEnd };

  const closed = endOfObject(text, at);
  if (closed === TOO_DEEP) return { problem: TOO_DEEP, end: startOfNextRecord(text, at, lineEnd) };
  const parsed = closed === null ? null : parse(text.slice(at, closed));
  if (closed !== null && parsed && ("value" in parsed || closed <= lineEnd)) return { ...parsed, end: closed };

  const problem = parsed && "problem" in parsed ? parsed.problem : "not valid JSON: it is cut short, or never closed";
  return { problem, end: startOfNextRecord(text, at, lineEnd) };
}

/** Just past the bracket that closes the one at `at`, or null if none does. The limit on depth keeps this linear. */
function endOfObject(text: string, at: number): number | null | typeof TOO_DEEP {
  let depth = 0;
  STRING_OR_BRACKET.lastIndex = at;
  for (let match = STRING_OR_BRACKET.exec(text); match; match = STRING_OR_BRACKET.exec(text)) {
    if (match[0] === '"') {
      const end = endOfString(text, match.index + 1);
      if (end === null) return null;
      STRING_OR_BRACKET.lastIndex = end;
      continue;
    }
    depth += match[0] === "{" || match[0] === "[" ? 1 : -1;
    if (depth === 0) return match.index + 1;
    if (depth > MAX_DEPTH) return TOO_DEEP;
  }
  return null;
}

function endOfString(text: string, from: number): number | null {
  STRING_STOP.lastIndex = from;
  let match = STRING_STOP.exec(text);
  while (match?.[0].startsWith("\\")) match = STRING_STOP.exec(text);
  return match?.[0] === '"' ? match.index + 1 : null;
}

/** After a broken record: the next line that is neither indented within it nor its closing brace. */
function startOfNextRecord(text: string, at: number, lineEnd: number): number {
  const indent = text.slice(text.lastIndexOf("\n", at) + 1, at + 1).search(/\S/);
  let start = lineEnd + 1;
  while (start < text.length) {
    const end = endOfLine(text, start);
    const line = text.slice(start, end);
    const depth = line.search(/\S/);
    if (depth >= 0 && depth <= indent) return line[depth] === "}" ? start + depth + 1 : start;
    start = end + 1;
  }
  return text.length;
}

function parse(text: string): Parsed {
  const tooBig = whyTooBig(text);
  if (tooBig) return { problem: tooBig };
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    // Some of the parser's messages go on to quote the text, which may be a conversation.
    const cause = (error as Error).message.match(/^Unexpected token '[ -~]'|^[^"]*(?= in JSON at position)/)?.[0];
    const known = /^[{[]/.test(text) ? cause : "a record begins with {";
    return { problem: known ? `not valid JSON: ${known}` : "not valid JSON" };
  }
}

function endOfLine(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end === -1 ? text.length : end;
}

function matchAt(sticky: RegExp, text: string, at: number): string | null {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0] ?? null;
}
