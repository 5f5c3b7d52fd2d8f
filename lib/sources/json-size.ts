export const MAX_DEPTH = 128;
export const MAX_VALUES = 2_000_000;

export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep` as const;
export const TOO_MANY_VALUES = `made of more than ${MAX_VALUES.toLocaleString("en")} values`;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [...'"\\,[]{}'].map((character) =>
  character.charCodeAt(0),
);

/** Why JSON text is too much to parse, or null. Parsed, a small text can take thirty times its size in memory. */
export function whyTooBig(text: string): string | null {
  let [depth, values] = [0, 1];
  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth -= 1;
    else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > MAX_DEPTH) return TOO_DEEP;
      if (++values > MAX_VALUES) return TOO_MANY_VALUES;
    }
  }
  return null;
}

/** The end of the text, if the string is never closed. */
export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes += 1;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}
