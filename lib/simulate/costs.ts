import { promptTokens, type Usage } from "@/lib/ledger/usage";
import type { Leg } from "@/lib/ledger/words";
import type { PriceBook } from "@/lib/pricing/price-book";
import { clamp, countUpTo, itemAt, remembered } from "./numbers";
import { type Charge, chargeOf } from "./record/entry";
import type { RecordedDispatch } from "./record/types";

/** A dispatch with no token counts takes those of one of this many like it, around its own time. */
const SIMILAR = 8;

interface Peers {
  dispatches: RecordedDispatch[];
  times: Float64Array;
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
      for (const kind of kindsOf(dispatch)) remembered(kinds, kind, () => []).push(dispatch);
    }
    for (const [kind, sized] of kinds) {
      this.peers.set(kind, { dispatches: sized, times: Float64Array.from(sized, ({ startedAt }) => startedAt) });
    }
  }

  /** The dispatch whose token sizes stand for this one's: itself if it has them. */
  sizedLike(dispatch: RecordedDispatch, draw: number): RecordedDispatch | null {
    if (isSized(dispatch)) return dispatch;
    const closest = () => this.peers.get(kindsOf(dispatch).find((kind) => this.peers.has(kind)) ?? "");
    const peers = remembered(this.peersOf, dispatch, closest);
    if (!peers) return null;
    const count = Math.min(SIMILAR, peers.dispatches.length);
    const first = clamp(countUpTo(peers.times, dispatch.startedAt) - SIMILAR / 2, 0, peers.dispatches.length - count);
    return itemAt(peers.dispatches, first + Math.floor(draw * count));
  }

  /** What a success of this dispatch's size costs on a leg. Only the leg that it wanted first has a warm cache. */
  chargeOn(leg: Leg, sized: RecordedDispatch): Charge {
    const answered = itemAt(sized.attempts, sized.attempts.length - 1);
    if (answered.leg === leg) return answered;
    const known = remembered(this.charges, leg, () => new Map<RecordedDispatch, Charge>());
    return remembered(known, sized, () => {
      const usage = this.usageOn(leg, sized, sized.usage as Usage);
      const billable = { settlement: "ok", usage, estimate: null, reportedUsd: null, reservedUsd: null } as const;
      return chargeOf(this.book.costOf({ ...leg, ...billable, startedAt: sized.startedAt }));
    });
  }

  private usageOn(leg: Leg, sized: RecordedDispatch, usage: Usage): Usage {
    if (usage.input === null) return usage;
    const prompt = promptTokens(usage);
    const warm = leg === sized.firstLeg ? this.warmNeighbour(sized) : null;
    const share = (tokens: number | null) => (warm && tokens ? Math.floor((prompt * tokens) / promptTokens(warm)) : 0);
    const [cacheRead, cacheWrite] = [share(warm?.cacheRead ?? null), share(warm?.cacheWrite ?? null)];
    const cacheWrite1h = share(warm?.cacheWrite1h ?? null);
    return { ...usage, input: prompt - cacheRead - cacheWrite, cacheRead, cacheWrite, cacheWrite1h };
  }

  /** The usage of the last dispatch like this one that its first leg answered. It shows how much the cache held. */
  private warmNeighbour(sized: RecordedDispatch): Usage | null {
    const peers = this.peers.get(itemAt(kindsOf(sized), 0));
    const earlier = peers ? countUpTo(peers.times, sized.startedAt) : 0;
    const recent = peers?.dispatches.slice(Math.max(0, earlier - 100 * SIMILAR), earlier);
    return recent?.findLast(({ attempts, firstLeg }) => attempts.at(-1)?.leg === firstLeg)?.usage ?? null;
  }
}

function isSized({ usage, attempts }: RecordedDispatch): boolean {
  return usage !== null && attempts.at(-1)?.result.failure === null;
}

/** The groups that a dispatch belongs to, the closest first. */
function kindsOf({ runtime, purpose, firstLeg }: RecordedDispatch): string[] {
  const leg = `${firstLeg?.provider}\n${firstLeg?.model}`;
  return [`${leg}\n${runtime}\n${purpose}`, leg, "any"];
}
