/** Each bin is this much wider than the last, so its middle is within 3% of all that it holds, rounding included. */
const RATIO = 1.05;
/** Bin 0 is for a latency under this, which reads as 0. */
const SHORTEST_MS = 0.001;

const RANKS = [0.5, 0.95, 0.99];

export function latencyBin(ms: number): number {
  return ms < SHORTEST_MS ? 0 : 1 + Math.floor(Math.log(ms / SHORTEST_MS) / Math.log(RATIO));
}

/** The nearest-rank p50, p95 and p99 of a histogram, or null for an empty one. */
export function percentiles(bins: readonly (readonly [bin: number, count: number])[]): number[] | null {
  const sorted = bins.toSorted(([a], [b]) => a - b);
  const total = sorted.reduce((sum, [, count]) => sum + count, 0);
  if (total === 0) return null;
  return RANKS.map((rank) => {
    let toPass = Math.ceil(rank * total);
    const [bin] = sorted.find(([, count]) => {
      toPass -= count;
      return toPass <= 0;
    }) as [number, number];
    return middleOf(bin);
  });
}

/** To three figures, since more would claim what is not known. */
function middleOf(bin: number): number {
  return bin === 0 ? 0 : Number((SHORTEST_MS * RATIO ** (bin - 0.5)).toPrecision(3));
}
