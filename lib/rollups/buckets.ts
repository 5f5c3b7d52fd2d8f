export const QUARTER_MS = 900_000;
/** Four days. Every other span divides it. */
export const LONGEST_SPAN = 384;

/** Epoch milliseconds; `to` is exclusive. */
export interface Stretch {
  from: number;
  to: number;
}

/** Consecutive buckets of one span, or with no span a ragged edge that no bucket fits. */
export interface Piece extends Stretch {
  span: number | null;
}

/** Divides a stretch into the longest buckets that fit, in order of time. */
export function piecesOf({ from, to }: Stretch, spans: readonly number[]): Piece[] {
  if (from >= to) return [];
  const span = spans.at(-1);
  if (span === undefined) return [{ from, to, span: null }];

  const [lengthMs, shorter] = [span * QUARTER_MS, spans.slice(0, -1)];
  const middle = { from: Math.ceil(from / lengthMs) * lengthMs, to: Math.floor(to / lengthMs) * lengthMs, span };
  if (middle.from >= middle.to) return piecesOf({ from, to }, shorter);
  return [...piecesOf({ from, to: middle.from }, shorter), middle, ...piecesOf({ from: middle.to, to }, shorter)];
}

/** The start, in quarter hours, of the bucket that holds a time. */
export function bucketOf(ms: number, span: number): number {
  return Math.floor(ms / (span * QUARTER_MS)) * span;
}

/** The stretch that holds a time, among some that are in order and do not overlap. */
export function stretchAt<Found extends Stretch>(stretches: readonly Found[], ms: number): Found | undefined {
  let [low, high] = [0, stretches.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((stretches[middle] as Found).to <= ms) low = middle + 1;
    else high = middle;
  }
  const found = stretches[low];
  return found && found.from <= ms ? found : undefined;
}
