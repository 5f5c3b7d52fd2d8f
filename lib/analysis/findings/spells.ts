import { bisectLeft, cumsum, sum } from "d3-array";
import { median } from "@/lib/analysis/simulator/numbers";
import type { Domain } from "@/lib/core/ledger/words";

/** The domains that reflect a leg's health. The others blame the account or the request. */
export const LEG_DOMAINS: readonly Domain[] = ["provider", "network", "deadline", "model", "unknown"];

/** The share of requests that a leg fails while it is down. Milder spells are found too, from more evidence. */
const DOWN_RATE = 0.9;
/** The accepted chance that a leg whose failures are all independent shows a spell. */
const FALSE_ALARM = 0.001;
const FEWEST_FAILURES = 5;
/** A spell is not carried across a silence of this many usual gaps, if that is also this long. */
const SILENCE = { gaps: 20, ms: 10 * 60_000 };
const MOST_ROUNDS = 8;

/**
 * A leg's probes in one quarter hour. A probe is a dispatch's first attempt on the leg, taken as an independent test of
 * its health. Later ones are not, since a request with a fault of its own fails on every retry.
 */
export interface Probes {
  /** A `0` for each success and a `1` for each failure, in order of time. */
  pattern: string;
  firstMs: number;
  lastMs: number;
}

/** It begins and ends with a failure. */
export interface Spell {
  /** Its first and its last probe, as places among all the leg's. */
  first: number;
  last: number;
  failed: number;
  /** A later probe succeeded. */
  recovered: boolean;
}

/**
 * The stretches of probes that the leg's own background failure rate cannot explain. That rate is measured outside the
 * spells, so the two are refined in turn until they agree. It is null if no probe is outside them.
 */
export function spellsIn(quarters: readonly Probes[]): { spells: Spell[]; usualRate: number | null } {
  const pattern = quarters.map((quarter) => quarter.pattern).join("");
  const [failures, silences] = [failuresIn(pattern), silencesIn(quarters)];
  // The first guess is the healthier half's, or a long partial outage would pass for the leg's usual state.
  const halves = [pattern.slice(0, pattern.length / 2), pattern.slice(pattern.length / 2)];
  let background = Math.min(...halves.map((half) => smoothedRate(failuresIn(half), half.length)), 0.5);

  for (let round = 1; ; round += 1) {
    const spells = spellsAgainst(background, pattern, silences);
    const failed = failures - sum(spells, (spell) => spell.failed);
    const others = pattern.length - sum(spells, ({ first, last }) => last - first + 1);
    // A handful of probes at the edges of a leg that is down throughout say nothing of its usual rate.
    const refined = others < FEWEST_FAILURES ? 0.5 : smoothedRate(failed, others);
    if (refined === background || refined >= DOWN_RATE || round === MOST_ROUNDS) {
      return { spells, usualRate: others === 0 ? null : failed / others };
    }
    background = refined;
  }
}

/** The places of the probes that a silence follows, the last probe among them. */
function silencesIn(quarters: readonly Probes[]): number[] {
  const gapsMs = quarters.map(({ lastMs }, index) => (quarters[index + 1]?.firstMs ?? Infinity) - lastMs);
  const usualGapsMs = quarters.map(({ pattern, firstMs, lastMs }, index) =>
    pattern.length > 1 ? (lastMs - firstMs) / (pattern.length - 1) : Number(gapsMs[index]),
  );
  const silenceMs = Math.max(SILENCE.ms, SILENCE.gaps * (median(usualGapsMs.filter(Number.isFinite)) ?? 0));
  const ends = cumsum(quarters, ({ pattern }) => pattern.length);
  return [...ends].filter((_, index) => Number(gapsMs[index]) > silenceMs).map((end) => end - 1);
}

/**
 * Page's cumulative sum of the log likelihood ratio of "down" to "as usual". With independent failures, the sum from
 * any one start reaches x with a chance of at most exp(-x), which sets the threshold for all starts together.
 */
function spellsAgainst(background: number, pattern: string, silences: readonly number[]): Spell[] {
  const forFailure = Math.log(DOWN_RATE / background);
  const forSuccess = Math.log((1 - DOWN_RATE) / (1 - background));
  const threshold = Math.log(pattern.length / FALSE_ALARM);
  const lastSuccess = pattern.lastIndexOf("0");

  const spells: Spell[] = [];
  // The sum can rise only from a failure, so healthy stretches are skipped.
  for (let first = pattern.indexOf("1"); first !== -1; ) {
    const end = Number(silences[bisectLeft(silences, first)]);
    let [place, last, total, peak] = [first, first, forFailure, forFailure];
    while (place < end && total > Math.max(0, peak - threshold)) {
      place += 1;
      total += pattern[place] === "1" ? forFailure : forSuccess;
      if (total > peak) [peak, last] = [total, place];
    }
    const failed = peak < threshold ? 0 : failuresIn(pattern.slice(first, last + 1));
    if (failed >= FEWEST_FAILURES) spells.push({ first, last, failed, recovered: lastSuccess > last });
    first = pattern.indexOf("1", place + 1);
  }
  return spells;
}

function failuresIn(pattern: string): number {
  return pattern.length - pattern.replaceAll("1", "").length;
}

/** Laplace's rule, so that a short clean record is not taken for a leg that never fails. */
function smoothedRate(failures: number, probes: number): number {
  return (failures + 1) / (probes + 2);
}
