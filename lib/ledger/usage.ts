/** Token counts in disjoint buckets. Null is "not reported"; a reported zero is 0. */
export interface Usage {
  /** Fresh input: no cache reads or writes. */
  input: number | null;
  cacheRead: number | null;
  cacheWrite: number | null;
  /** The part of `cacheWrite` that was written for an hour. */
  cacheWrite1h: number | null;
  output: number | null;
  /** Shown, and never priced: providers count it within output. */
  reasoning: number | null;
}

type Counts = { [Bucket in keyof Usage]?: number | null | undefined };

/** Usage from a source that can report cache, where an absent cache count means none. Null if it holds no count. */
export function usageOf(counts: Counts): Usage | null {
  const { input = null, output = null, reasoning = null, cacheRead, cacheWrite, cacheWrite1h } = counts;
  if (Object.values(counts).every((count) => count == null)) return null;
  return {
    input,
    cacheRead: cacheRead ?? 0,
    cacheWrite: cacheWrite ?? cacheWrite1h ?? 0,
    cacheWrite1h: cacheWrite1h ?? 0,
    output,
    reasoning,
  };
}

/** Usage whose input count included its cache counts, as disjoint buckets. If they do not fit, the input is unknown. */
export function withoutCacheInInput(usage: Usage): Usage {
  if (usage.input === null) return usage;
  const fresh = usage.input - promptTokens({ ...usage, input: null });
  return { ...usage, input: fresh >= 0 ? fresh : null };
}

/** The same output, with nothing known of how the prompt falls into buckets. */
export function withUnknownPrompt(usage: Usage): Usage {
  return { ...usage, input: null, cacheRead: null, cacheWrite: null, cacheWrite1h: null };
}

/** The known size of the whole prompt. It is a lower bound where a count is missing. */
export function promptTokens({ input, cacheRead, cacheWrite }: Usage): number {
  return [input, cacheRead, cacheWrite].reduce<number>((sum, count) => (count === null ? sum : sum + count), 0);
}
