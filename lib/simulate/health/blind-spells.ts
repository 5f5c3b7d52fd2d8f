import { countUpTo, itemAt, listOf, remembered } from "../numbers";

/** Doubt about fewer dispatches than this averages out with that of other gaps. */
const CROWD = 10;
const PROBES = 8;

/**
 * Gaps in a leg's record on which the fates of many dispatches turn together: those that its breaker kept away, or
 * that failed on another leg and did not come. More traffic elsewhere does nothing to settle such a gap.
 */
export class BlindSpells {
  private readonly known = new Map<number, boolean>();

  constructor(
    /** The leg's observations. */
    private readonly times: Float64Array,
    /** When dispatches needed the leg, in order. */
    private readonly needs: Float64Array,
    private readonly isTroubled: (atMs: number, run: number) => boolean,
  ) {}

  covers(atMs: number): boolean {
    const next = countUpTo(this.times, atMs);
    return remembered(this.known, next, () => this.isInDoubt(next));
  }

  private isInDoubt(next: number): boolean {
    const { times, needs } = this;
    const crowd = needs.subarray(
      countUpTo(needs, times[next - 1] ?? -Infinity),
      countUpTo(needs, times[next] ?? Infinity),
    );
    if (crowd.length < CROWD) return false;
    const troubled = listOf(PROBES, (run) => crowd.filter((atMs) => this.isTroubled(atMs, run)).length);
    troubled.sort((a, b) => a - b);
    // One odd run at either end is no doubt.
    return itemAt(troubled, PROBES - 2) - itemAt(troubled, 1) >= CROWD;
  }
}
