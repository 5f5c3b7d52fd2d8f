import { bisector, min } from "d3-array";
import type { RunDraws } from "@/lib/analysis/simulator/health/leg-health";
import { NOTE, type Notes } from "@/lib/analysis/simulator/notes";
import { clamp, getOrCreate, itemAt } from "@/lib/analysis/simulator/numbers";
import { drawAt } from "@/lib/analysis/simulator/random";
import type { Answer, RecordedAttempt, RecordedDispatch, Result } from "@/lib/analysis/simulator/record/types";
import { couldBeRefusal, type Limit, refusalsOf } from "./limit";
import { type Limiter, limiterOf, offer, queuedMs, type Rule } from "./limiter";
import type { LegLimits } from "./rate-limits";
import { costIn, discrepancy, roomsUnder } from "./trace";

const TOO_MANY: Result = { settlement: "failed", failure: { status: 429, domain: "account" } };
/** A refusal takes its latency and its text from one of this many recorded ones around it. */
const NEIGHBOURS = 16;
/** In the best and the worst case, a limit is larger or smaller by this share, and this much for each unit of misfit. */
const DOUBT = { least: 0.005, perMisfit: 0.4 };
/**
 * A limit that does not reproduce the record may be off by a factor in this range. The fewer attempts it refused, the
 * less it can be off, since a much smaller one would have refused many.
 */
const UNREPRODUCED = { least: 1.3, most: 3, perRefusedShare: 6 };

const byTime = bisector((attempt: RecordedAttempt) => attempt.atMs);

/** What all runs need to know of a limit's record. */
function indexOf(limit: Limit, legLimits: LegLimits) {
  const { sent } = limit.trace;
  const own = refusalsOf(limit);
  const others = () => [...legLimits.record.refused];
  return {
    refusals: own.length > 0 ? own : others().sort((a, b) => a.atMs - b.atMs),
    refusedShare: own.length / sent.length,
    fastestMs: min(sent, ({ attempt }) => attempt.latencyMs) ?? null,
    costs: new Map(sent.map(({ dispatch, cost }) => [dispatch, cost])),
    positions: new Map(sent.map(({ attempt }, index) => [attempt, index])),
    /** The room that each recorded attempt met under each rule. A given limit is not the one that they met. */
    rooms: limit.basis === "given" ? [] : limit.rules.map((rule) => roomsUnder(discrepancy, rule, limit.trace)),
  };
}
const indexes = new WeakMap<Limit, ReturnType<typeof indexOf>>();

interface Running {
  limit: Limit;
  index: ReturnType<typeof indexOf>;
  rule: Rule;
  limiter: Limiter;
  recordedRooms: Float64Array | undefined;
  /** The room that the current attempt met, and its cost. */
  room: number;
  cost: number;
}

function ruleFor({ rules, misfit, isReproduced }: Limit, refusedShare: number, { run, assume }: RunDraws): Rule {
  const rule = itemAt(rules, run % rules.length);
  if (assume === "likely") return rule;
  const doubt = isReproduced
    ? 1 + DOUBT.least + DOUBT.perMisfit * misfit
    : Math.min(UNREPRODUCED.most, UNREPRODUCED.least + UNREPRODUCED.perRefusedShare * refusedShare);
  const capacity = rule.capacity * (assume === "best" ? doubt : 1 / doubt);
  if (rule.algorithm === "bucket") {
    const kept = Math.max(rule.usualCost, capacity);
    return { ...rule, capacity: kept, periodMs: (rule.periodMs * kept) / capacity };
  }
  return { ...rule, capacity: Number.isInteger(rule.capacity) ? Math.max(1, Math.round(capacity)) : capacity };
}

/** One leg's limiters during one run. Each attempt calls `arrive`, and then `charge`, in time order. */
export class Gate {
  /** What is assumed of every attempt that the limiters change. */
  readonly notes: Notes;
  private readonly running: Running[];
  private atMs = 0;
  private isUndisturbed = true;

  constructor(
    private readonly legLimits: LegLimits,
    private readonly draws: RunDraws,
  ) {
    const { limits } = legLimits;
    this.notes = limits.every(({ isReproduced }) => isReproduced) ? NOTE.limited : NOTE.unexplained_limit;
    this.running = limits.map((limit) => {
      const index = getOrCreate(indexes, limit, () => indexOf(limit, legLimits));
      const rule = ruleFor(limit, index.refusedShare, draws);
      const recordedRooms = draws.assume === "likely" ? index.rooms[draws.run % limit.rules.length] : undefined;
      return { limit, index, rule, limiter: limiterOf(rule), recordedRooms, room: 0, cost: 0 };
    });
  }

  arrive(dispatch: RecordedDispatch, atMs: number): void {
    this.atMs = atMs;
    for (const each of this.running) {
      const { measure, usualCost } = each.rule;
      each.room = each.limiter.roomAt(atMs);
      each.cost =
        measure === "requests" ? 1 : (each.index.costs.get(dispatch) ?? costIn(measure, dispatch.usage) ?? usualCost);
    }
  }

  /**
   * Whether the current attempt meets the limiters as it did in the record, so that its answer stands. Busy limiters can
   * look the same by chance, so after any difference they must first have been idle.
   */
  isAsRecorded(attempt: RecordedAttempt | undefined): boolean {
    const isSame = this.running.every(({ recordedRooms, index, room, rule }) => {
      const recorded = attempt && recordedRooms?.[index.positions.get(attempt) ?? -1];
      return recorded !== undefined && Math.abs(recorded - room) < rule.usualCost / 50;
    });
    this.isUndisturbed =
      isSame && (this.isUndisturbed || this.running.every(({ room, rule }) => room >= rule.capacity));
    return this.isUndisturbed;
  }

  /** What the provider behind the limiters answered. Null if the record does not show it. */
  served(attempt: RecordedAttempt): RecordedAttempt | null {
    const isInDoubt = this.notes === NOTE.unexplained_limit && this.draws.assume === "best" && couldBeRefusal(attempt);
    const { refused, behind } = this.legLimits.record;
    return isInDoubt || refused.has(attempt) ? null : (behind.get(attempt) ?? attempt);
  }

  /** The refusal of the current attempt, or null if it fits. A provider that `fails` it anyway may do so first. */
  refusal(recorded: RecordedAttempt | undefined, key: number, fails: () => boolean): Answer | null {
    const isFull = ({ room, cost, rule }: Running) => room < cost && (rule.chargesFailures || !fails());
    // At worst, a limit that is not understood also goes on refusing its recorded share, whatever the load.
    const refusesAnyway = ({ limit, index }: Running) =>
      this.draws.assume === "worst" && !limit.isReproduced && drawAt(key, 9) < index.refusedShare;
    const full = this.running.find((each) => isFull(each) || refusesAnyway(each));
    if (!full) return null;
    const { refusals, fastestMs } = full.index;
    const first = clamp(
      byTime.right(refusals, this.atMs) - NEIGHBOURS / 2,
      0,
      Math.max(0, refusals.length - NEIGHBOURS),
    );
    const nearby = refusals[first + Math.floor(drawAt(key, 8) * Math.min(NEIGHBOURS, refusals.length))];
    const like = recorded && this.legLimits.record.refused.has(recorded) ? recorded : nearby;
    const stepMs = full.limit.retryAfterStepMs;
    const askedMs =
      stepMs === null ? like?.retryAfterMs : Math.max(1, Math.ceil(full.limiter.waitMs(full.cost) / stepMs)) * stepMs;
    if (like && askedMs === like.retryAfterMs) return like;
    const latencyMs = like ? like.latencyMs : fastestMs;
    return { result: like?.result ?? TOO_MANY, latencyMs, retryAfterMs: askedMs ?? null, cost: 0, costIsWhole: true };
  }

  /** An admitted attempt's answer, after any wait in a limiter's queue. */
  queued(answer: Answer): Answer {
    const waitMs = Math.max(...this.running.map(({ rule, room }) => queuedMs(rule, room)));
    return waitMs === 0 || answer.latencyMs === null ? answer : { ...answer, latencyMs: answer.latencyMs + waitMs };
  }

  /** Charges for the current attempt, which the client saw end with `answer`. */
  charge({ result, latencyMs }: Answer, isRefused: boolean): void {
    const isAnyFull = this.running.some(({ room, cost }) => room < cost);
    for (const { limiter, rule, room, cost } of this.running) {
      const passedBy = isRefused ? isAnyFull && room >= cost : result.settlement === "failed" && !rule.chargesFailures;
      // An attempt of unknown length holds no slot.
      if (!passedBy) offer(limiter, rule, room, cost, latencyMs ?? 0);
    }
  }
}
