import { DIMENSIONS, TAG_PREFIX } from "@/lib/contract/filter";
import { sequelOf } from "@/lib/core/ledger/sequel";
import type { AttemptFacts, Facts } from "./facts";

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

export function quarterAt(start: number): Stretch {
  return { from: start * QUARTER_MS, to: (start + 1) * QUARTER_MS };
}

/** Stretches that are in order, with each that meets the one before it made a part of that one. */
export function joined(stretches: readonly Stretch[]): Stretch[] {
  const whole: Stretch[] = [];
  for (const { from, to } of stretches) {
    const last = whole.at(-1);
    if (last?.to === from) last.to = to;
    else whole.push({ from, to });
  }
  return whole;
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

export type Value = string | number | null;

/** One way of dividing traffic into cells. It answers any question that filters and groups by its dimensions alone. */
export interface View {
  name: string;
  /** Dimensions have the filter's names. */
  ofDispatch: readonly string[];
  ofAttempt: readonly string[];
  /** The lengths of its buckets in quarter hours, shortest first. Each divides the next. */
  spans: readonly number[];
  /** A bucket with more cells than this is given up, since reading it would save little. */
  mostCells: number;
}

/** Quarter hours make up a day in every time zone, and the longer spans make it up in a dozen pieces at most. */
const FINE = { spans: [1, 4, 16, 96, LONGEST_SPAN], mostCells: 2000 };

/** It has every span, so that it can say of any bucket whether it is empty. */
export const WHOLE: View = { name: "whole", ofDispatch: [], ofAttempt: [], ...FINE };

/** The cheapest to read come first. A dimension's field must be among the facts. */
export const VIEWS: readonly View[] = [
  WHOLE,
  { name: "purpose", ofDispatch: ["purpose"], ofAttempt: [], ...FINE },
  { name: "leg", ofDispatch: [], ofAttempt: ["provider", "model"], ...FINE },
  { name: "purpose-leg", ofDispatch: ["purpose"], ofAttempt: ["provider", "model"], ...FINE },
  { name: "ending", ofDispatch: ["runtime", "outcome", "stop", "attempts", "rescued"], ofAttempt: [], ...FINE },
  {
    name: "result",
    ofDispatch: [],
    ofAttempt: ["settlement", "billing", "reason", "domain", "status", "wait", "retried"],
    ...FINE,
  },
];

/** It holds only the dispatches that have the tag. The others are what is left of the whole. */
export function tagView(name: string): View {
  return { name, ofDispatch: [name], ofAttempt: [], spans: [4, 16, 96], mostCells: 200 };
}

export function isTagView({ name }: View): boolean {
  return name.startsWith(TAG_PREFIX);
}

/** The keys in whose views a dispatch is counted. */
export function tagKeysOf({ tags }: Facts): string[] {
  return Object.keys(tags).filter((key) => tags[key] !== "");
}

export function viewWith(dimensions: readonly string[]): View | undefined {
  const candidates = [...VIEWS, ...dimensions.filter((name) => name.startsWith(TAG_PREFIX)).map(tagView)];
  return candidates.find(({ ofDispatch, ofAttempt }) =>
    dimensions.every((name) => ofDispatch.includes(name) || ofAttempt.includes(name)),
  );
}

export function dispatchValue(facts: Facts, dimension: string): Value {
  if (dimension === "rescued") return String(facts.outcome === "ok" && facts.attemptCount > 1);
  if (!dimension.startsWith(TAG_PREFIX)) return facts[DIMENSIONS[dimension]?.field as keyof Facts] as Value;
  const key = dimension.slice(TAG_PREFIX.length);
  return (Object.hasOwn(facts.tags, key) && facts.tags[key]) || null;
}

export function attemptValue({ attempts }: Facts, attempt: AttemptFacts, dimension: string): Value {
  const field = DIMENSIONS[dimension]?.field;
  if (field) return attempt[field as keyof AttemptFacts];
  const next = attempts.find(({ ordinal }) => ordinal === attempt.ordinal + 1);
  if (dimension === "retried") return String(attempt.settlement !== "ok" && next !== undefined);
  return sequelOf(attempt, next, next?.provider === attempt.provider && next.legModel === attempt.legModel);
}
