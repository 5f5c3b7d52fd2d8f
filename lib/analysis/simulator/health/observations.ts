import { group, range, sum } from "d3-array";
import { countOne, getOrCreate, itemAt, listOf, normalised } from "@/lib/analysis/simulator/numbers";
import { pick } from "@/lib/analysis/simulator/random";
import {
  type RecordedAttempt,
  type RecordedDispatch,
  type Result,
  SUCCESS,
} from "@/lib/analysis/simulator/record/types";
import type { Leg } from "@/lib/core/ledger/words";
import { domainOf } from "@/lib/core/retry";
import { gapIndex } from "./chain";

export type TimeScale = "attempts" | "ms";

/** How long a dispatch has been on a leg, on both time scales. It is 0 at its first attempt there. */
export type Age = Record<TimeScale, number>;

/** A dispatch's consecutive failures on one leg, which the leg or a fault of the request may have caused. */
export interface Streak {
  dispatch: RecordedDispatch;
  /** The observations of its failures, in order. */
  seen: number[];
  /** Its age at the last of them. */
  failing: Age;
  /** Its age at the success that followed, if one did. */
  recovered: Age | null;
}

/** What was seen of one leg, in time order. */
export interface Timeline {
  attempts: RecordedAttempt[];
  times: Float64Array;
  /** The gap before each observation, as a `gapIndex`. */
  gaps: Uint8Array;
  /** Each observation's result, as an index into `results`. */
  seen: Uint16Array;
  /** Each observation's index into `streaks`, or -1. */
  streakOf: Int32Array;
  /** The kinds of result on this leg. Success is the first. */
  results: Result[];
  /** Which of `results` are the request's own fault, and never the leg's. */
  blamesRequest: boolean[];
  streaks: Streak[];
  /** How many dispatches tried this leg. */
  visits: number;
}

export interface Observations extends Timeline {
  /** The part of a long record on which its model is chosen. Null for a short one. */
  excerpt: Timeline | null;
  /** When dispatches first failed here, or wanted this leg and were kept from it, in order. */
  unservedTimes: Float64Array;
  /** For each of `results`, how many dispatches met it first and tried here again. */
  retried: number[];
}

/** The failure that is assumed for a leg that has never failed in the record. */
export const UNAVAILABLE: Result = { settlement: "failed", failure: { status: 503, domain: "provider" } };

/** Only this many of the commonest kinds of failure are kept, which bounds the size of the model. */
const MOST_RESULTS = 64;
const EXCERPT = { visits: 20_000, stretches: 40 };

interface Visit {
  dispatch: RecordedDispatch;
  attempts: RecordedAttempt[];
  /** Its attempts before the first success. */
  failures: RecordedAttempt[];
  succeeded: boolean;
}

/** What the leg would have shown of the attempts that a rate limit refused or delayed. Null for nothing. */
type Behind = ReadonlyMap<RecordedAttempt, RecordedAttempt | null>;

export function observe(dispatches: readonly RecordedDispatch[], leg: Leg, behind?: Behind): Observations {
  const visits = dispatches.map((dispatch) => visitTo(leg, dispatch, behind)).filter((visit) => visit !== null);
  const results = resultsIn(visits);
  const retried = group(
    visits.filter(({ attempts }) => attempts.length > 1),
    ({ attempts }) => attempts[0]?.result,
  );
  const blamesRequest = results.map((result) => looksLikeBadRequest(result) && !isCured(result, retried.get(result)));
  const whole = timelineOf(visits, { results, blamesRequest });
  const barred = dispatches
    .filter(({ firstLeg, attempts }) => firstLeg === leg && attempts[0]?.leg !== leg)
    .map(({ atMs }) => atMs);
  const failed = whole.streaks.map(({ seen }) => itemAt(whole.times, itemAt(seen, 0)));
  return {
    ...whole,
    excerpt: visits.length > EXCERPT.visits ? timelineOf(excerptOf(visits), whole) : null,
    unservedTimes: Float64Array.from([...barred, ...failed]).sort(),
    retried: results.map((result) => retried.get(result)?.length ?? 0),
  };
}

function timelineOf(
  visits: readonly Visit[],
  { results, blamesRequest }: Pick<Timeline, "results" | "blamesRequest">,
): Timeline {
  const rows: { visit: Visit; attempt: RecordedAttempt; result: number }[] = [];
  for (const visit of visits) {
    for (const attempt of visit.attempts) {
      const result = results.indexOf(attempt.result);
      // A bad request that then succeeded was repaired in between, which says nothing of the leg.
      if (result >= 0 && !(visit.succeeded && blamesRequest[result])) rows.push({ visit, attempt, result });
    }
  }
  rows.sort((a, b) => a.attempt.atMs - b.attempt.atMs);

  const streaks: Streak[] = [];
  const positions = new Map<Visit, number>();
  const streakOf = rows.map(({ visit, attempt }, index) => {
    if (!visit.failures.includes(attempt)) return -1;
    const position = getOrCreate(positions, visit, () => streaks.push(streakIn(visit)) - 1);
    streaks[position]?.seen.push(index);
    return position;
  });
  const times = rows.map(({ attempt }) => attempt.atMs);
  return {
    attempts: rows.map(({ attempt }) => attempt),
    times: new Float64Array(times),
    gaps: new Uint8Array(times.map((atMs, index) => gapIndex(atMs - (times[index - 1] ?? -Infinity)))),
    seen: new Uint16Array(rows.map(({ result }) => result)),
    streakOf: new Int32Array(streakOf),
    results,
    blamesRequest,
    streaks,
    visits: visits.length,
  };
}

/**
 * Stretches from all over the record, by systematic sampling. Half of a stretch's chance comes from its share of the
 * failures, so that a single incident in a long healthy record is not missed.
 */
function excerptOf(visits: readonly Visit[]): Visit[] {
  const length = EXCERPT.visits / EXCERPT.stretches;
  const stretches = range(0, visits.length, length).map((from) => visits.slice(from, from + length));
  const failing = normalised(stretches.map((stretch) => sum(stretch, ({ failures }) => Math.sign(failures.length))));
  const weights = failing.map((share) => share + 1 / stretches.length);
  const chosen = new Set(listOf(EXCERPT.stretches, (step) => pick(weights, (step + 0.5) / EXCERPT.stretches)));
  return stretches.filter((_, index) => chosen.has(index)).flat();
}

function visitTo(leg: Leg, dispatch: RecordedDispatch, behind: Behind | undefined): Visit | null {
  const own = dispatch.attempts.filter(
    (attempt) => attempt.leg === leg && !attempt.result.failure?.cancelled && !attempt.metDeadline,
  );
  const attempts = behind ? own.flatMap((each) => (behind.has(each) ? (behind.get(each) ?? []) : each)) : own;
  if (attempts.length === 0) return null;
  const success = attempts.findIndex(({ result }) => result === SUCCESS);
  return { dispatch, attempts, failures: success < 0 ? attempts : attempts.slice(0, success), succeeded: success >= 0 };
}

function streakIn({ dispatch, attempts, failures, succeeded }: Visit): Streak {
  const msAt = (index: number) => Math.max(0, itemAt(attempts, index).atMs - itemAt(attempts, 0).atMs);
  const failing = { attempts: failures.length - 1, ms: msAt(failures.length - 1) };
  const recovered = succeeded ? { attempts: failures.length, ms: Math.max(failing.ms, msAt(failures.length)) } : null;
  return { dispatch, seen: [], failing, recovered };
}

function resultsIn(visits: readonly Visit[]): Result[] {
  const counts = new Map<Result, number>();
  for (const { attempts } of visits) for (const { result } of attempts) countOne(counts, result);
  counts.delete(SUCCESS);
  const failures = [...counts].toSorted((a, b) => b[1] - a[1]).map(([result]) => result);
  const kept = failures.slice(0, MOST_RESULTS);
  return [SUCCESS, ...kept, ...(kept.every(looksLikeBadRequest) ? [UNAVAILABLE] : [])];
}

function looksLikeBadRequest({ failure }: Result): boolean {
  if (failure === null || failure.hint === true) return false;
  // A 408, 409, 425 or 429 is temporary, and some runtimes file a 5xx under `request`.
  if (failure.status != null && (failure.status >= 500 || [408, 409, 425, 429].includes(failure.status))) return false;
  return ["request", "context"].includes(domainOf(failure));
}

function isCured(result: Result, retried: readonly Visit[] = []): boolean {
  const cured = retried.filter((visit) => visit.succeeded);
  // A runtime that shortens an overflowing prompt sends another request, which is no cure for the first.
  return result.failure?.domain !== "context" && cured.length > retried.length / 2;
}
