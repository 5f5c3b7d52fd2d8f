import { bisectRight } from "d3-array";
import { promptTokens, type Usage } from "@/lib/core/ledger/usage";
import type { Leg } from "@/lib/core/ledger/words";
import type { PriceBook } from "@/lib/core/pricing/price-book";
import { clamp, getOrCreate, itemAt } from "./numbers";
import { drawAt, mix } from "./random";
import type { RecordedDispatch } from "./record/types";
import { type Charge, chargeOf } from "./record/types";

/**
 * A dispatch with no token counts borrows them from one of this many similar dispatches near it in time. A session's
 * prompts grow, so only the nearest are alike there.
 */
const SIMILAR = { inSession: 8, elsewhere: 128 };
/** A group of similar dispatches needs this many members, or the next wider group is used. */
const LEAST_PEERS = 4;
/** The cached share of a prompt is estimated from at most this many earlier dispatches. */
const RECENT = 256;

const ANY = "any";
const SESSION = "\nsession";

interface Peers {
  dispatches: RecordedDispatch[];
  times: Float64Array;
  similar: number;
}

/** Token sizes and prices for modelled successes. */
export class Costs {
  private readonly peers = new Map<string, Peers>();
  private readonly peersOf = new Map<RecordedDispatch, Peers | undefined>();
  private readonly charges = new Map<Leg, Map<RecordedDispatch, Charge>>();

  constructor(
    dispatches: readonly RecordedDispatch[],
    private readonly book: PriceBook,
  ) {
    const kinds = new Map<string, RecordedDispatch[]>();
    for (const dispatch of dispatches.filter(isSized)) {
      for (const kind of kindsOf(dispatch)) getOrCreate(kinds, kind, () => []).push(dispatch);
    }
    for (const [kind, sized] of kinds) {
      const times = Float64Array.from(sized, ({ startedAt }) => startedAt);
      const similar = kind.startsWith(SESSION) ? SIMILAR.inSession : SIMILAR.elsewhere;
      this.peers.set(kind, { dispatches: sized, times, similar });
    }
  }

  /** The dispatch whose token sizes stand for this one's: itself if it has them. */
  sizedLike(dispatch: RecordedDispatch, runKey: number): RecordedDispatch | null {
    if (isSized(dispatch)) return dispatch;
    const closest = () =>
      this.peersLike(dispatch).find(({ times }) => times.length >= LEAST_PEERS) ?? this.peers.get(ANY);
    const peers = getOrCreate(this.peersOf, dispatch, closest);
    if (!peers) return null;
    const count = Math.min(peers.similar, peers.dispatches.length);
    const first = clamp(
      bisectRight(peers.times, dispatch.startedAt) - peers.similar / 2,
      0,
      peers.dispatches.length - count,
    );
    const oneFor = ({ key }: RecordedDispatch, part: number) =>
      itemAt(peers.dispatches, first + Math.floor(drawAt(mix(runKey, key), part) * count));
    // Failures in one outage all borrow from the same few dispatches. Each run resamples those (a bootstrap), so that
    // the intervals include this uncertainty.
    return oneFor(oneFor(dispatch, -3), -8);
  }

  /** What a success of this dispatch's size costs on a leg. Only the leg that it wanted first has a warm cache. */
  chargeOn(leg: Leg, sized: RecordedDispatch): Charge {
    const answered = itemAt(sized.attempts, sized.attempts.length - 1);
    if (answered.leg === leg) return answered;
    const known = getOrCreate(this.charges, leg, () => new Map<RecordedDispatch, Charge>());
    return getOrCreate(known, sized, () => {
      const usage = this.usageOn(leg, sized, sized.usage as Usage);
      const billable = {
        settlement: "ok",
        usage,
        estimate: sized.estimate,
        reportedUsd: null,
        reservedUsd: null,
      } as const;
      return chargeOf(this.book.costOf({ ...leg, ...billable, startedAt: sized.startedAt }));
    });
  }

  private usageOn(leg: Leg, sized: RecordedDispatch, usage: Usage): Usage {
    if (usage.input === null) return usage;
    const prompt = promptTokens(usage);
    const warm = leg === sized.firstLeg ? this.warmNeighbour(sized, prompt) : null;
    const share = (tokens: number | null) => (warm && tokens ? Math.floor((prompt * tokens) / promptTokens(warm)) : 0);
    const [cacheRead, cacheWrite] = [share(warm?.cacheRead ?? null), share(warm?.cacheWrite ?? null)];
    const cacheWrite1h = share(warm?.cacheWrite1h ?? null);
    return { ...usage, input: prompt - cacheRead - cacheWrite, cacheRead, cacheWrite, cacheWrite1h };
  }

  /** The usage of the dispatch nearest in size, among the latest like this one that its first leg answered. */
  private warmNeighbour(sized: RecordedDispatch, prompt: number): Usage | null {
    const distance = (usage: Usage) => Math.abs(promptTokens(usage) - prompt);
    let nearest: Usage | null = null;
    for (const { dispatches, times } of this.peersLike(sized)) {
      const earlier = bisectRight(times, sized.startedAt);
      const recent = dispatches.slice(Math.max(0, earlier - RECENT), earlier);
      const warm = recent.filter(({ attempts }) => attempts.at(-1)?.leg === sized.firstLeg);
      for (const { usage } of warm) if (usage && (!nearest || distance(usage) <= distance(nearest))) nearest = usage;
      if (warm.length >= LEAST_PEERS) break;
    }
    return nearest;
  }

  private peersLike(dispatch: RecordedDispatch): Peers[] {
    return kindsOf(dispatch).flatMap((kind) => this.peers.get(kind) ?? []);
  }
}

function isSized({ usage, attempts }: RecordedDispatch): boolean {
  return usage !== null && attempts.at(-1)?.result.failure === null;
}

/** The groups that a dispatch belongs to, the closest first. */
function kindsOf({ sessionId, runtime, purpose, firstLeg }: RecordedDispatch): string[] {
  const leg = `${firstLeg?.provider}\n${firstLeg?.model}`;
  const session = sessionId === null ? [] : [`${SESSION}${leg}\n${sessionId}`];
  return [...session, `${leg}\n${runtime}\n${purpose}`, leg, ANY];
}
