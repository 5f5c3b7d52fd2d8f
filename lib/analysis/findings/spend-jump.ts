import { max, pairs, sum } from "d3-array";
import { formatUsd } from "@/lib/base/numbers";
import { DAY_MS, formatInstant } from "@/lib/base/units";
import { type FilterInput, TAG_PREFIX } from "@/lib/contract/filter";
import { SPEND_PARTS, type SpendPart } from "@/lib/contract/names";
import type { Finding } from "@/lib/contract/schemas/finding";
import type { SpendChange, SpendSide } from "@/lib/contract/schemas/spend";
import { sumUsd } from "@/lib/core/ledger/money";
import { groupsOf, highest, type Some } from "./traffic";

/** A dispatch's release is the first of these tags that it has. */
export const RELEASE_TAGS = ["release", "version", "service.version", "app_version", "deployment", "commit"];
/** A day is judged against this many before it. */
export const BASELINE_DAYS = 7;

const FEWEST = { dispatches: 20, days: 3 };
/** A dispatch must cost this many times as much, and this many standard errors more. */
const JUMP = { times: 2, errors: 4 };
/** A day's total must be this many times that of any other in a whole week. */
const TIMES_THE_TOTAL = 3;
/** With more attempts of unknown cost than this for each dispatch, a rise may be only in what is known. */
const MOST_UNKNOWN = 0.1;

/** Sums over the dispatches that are known to have cost something. `day` counts UTC days from 1970. */
export type Spending = Record<"runtime" | "purpose" | "release_tag" | "release", string | null> &
  Record<"day" | "dispatches" | "usd" | "squares" | "first_ms", number>;

export interface Jump {
  runtime: string | null;
  /** Between two releases, only the cost of a dispatch is compared, since they ran for different lengths of time. */
  between: "releases" | "days";
  day: number;
  before: { name: string; filter: FilterInput };
  after: Jump["before"];
}

export function jumpsIn(spending: readonly Spending[]): Jump[] {
  const inOrder = spending.toSorted((a, b) => a.first_ms - b.first_ms);
  return groupsOf(inOrder, ({ runtime }) => runtime).flatMap((rows) => {
    const byRelease = releaseJumps(rows);
    // The release is the better explanation of the day on which it came, and of the next.
    const unexplained = ({ day }: Jump) => byRelease.every((other) => day < other.day || day > other.day + 1);
    return [...byRelease, ...dayJumps(rows).filter(unexplained)];
  });
}

function releaseJumps(rows: Some<Spending>): Jump[] {
  const tagged = rows.filter(({ release }) => release !== null);
  const releases = groupsOf(tagged, ({ release_tag, release }) => [release_tag, release]).filter(isEnough);
  const sideOf = ({ release_tag, release }: Spending) => ({
    name: `in ${release_tag} ${release}`,
    filter: { [TAG_PREFIX + release_tag]: String(release) },
  });
  return pairs(releases)
    .filter(([before, after]) => before[0].release_tag === after[0].release_tag && costsMore(before, after))
    .map(([[before], [after]]) => jump("releases", before, after, sideOf));
}

function dayJumps(rows: Some<Spending>): Jump[] {
  const days = groupsOf(rows, ({ day }) => day).filter(isEnough);
  const sideOf = ({ day }: Spending) => ({
    name: `on ${formatInstant(day * DAY_MS).slice(0, 10)}`,
    filter: { from: formatInstant(day * DAY_MS), to: formatInstant((day + 1) * DAY_MS) },
  });
  return days.flatMap((after, index) => {
    const earlier = days.slice(Math.max(0, index - BASELINE_DAYS), index);
    const baseline = earlier.filter(([{ day }]) => day >= after[0].day - BASELINE_DAYS);
    const before = baseline.at(-1);
    if (!before || baseline.length < FEWEST.days) return [];
    const isBusier =
      baseline.length === BASELINE_DAYS && usdIn(after) >= TIMES_THE_TOTAL * Number(max(baseline, usdIn));
    const isDearer = baseline.every((day) => costsMore(day, after));
    return isBusier || isDearer ? [jump("days", before[0], after[0], sideOf)] : [];
  });
}

function jump(between: Jump["between"], was: Spending, is: Spending, sideOf: (row: Spending) => Jump["before"]): Jump {
  return { runtime: is.runtime, between, day: is.day, before: sideOf(was), after: sideOf(is) };
}

const usdIn = (rows: readonly Spending[]) => sum(rows, ({ usd }) => usd);
const countIn = (rows: readonly Spending[]) => sum(rows, ({ dispatches }) => dispatches);
const isEnough = (rows: readonly Spending[]) => countIn(rows) >= FEWEST.dispatches;

/** Each purpose is set against itself, so that a night of long jobs is not a jump from a day of short ones. */
function costsMore(before: readonly Spending[], after: readonly Spending[]): boolean {
  const alike = groupsOf(after, ({ purpose }) => purpose).flatMap((rows) => {
    const earlier = before.filter(({ purpose }) => purpose === rows[0].purpose);
    if (earlier.length === 0) return [];
    const [was, is, count] = [meanOf(earlier), meanOf(rows), countIn(rows)];
    return [{ was: count * was.usd, is: count * is.usd, variance: count ** 2 * (was.variance + is.variance) }];
  });
  const [expected, spent] = [sum(alike, ({ was }) => was), sum(alike, ({ is }) => is)];
  const error = Math.sqrt(sum(alike, ({ variance }) => variance));
  return spent >= JUMP.times * expected && spent - expected > JUMP.errors * error;
}

/** The mean cost of a dispatch, and the variance of that mean. */
function meanOf(rows: readonly Spending[]): { usd: number; variance: number } {
  const [count, usd] = [countIn(rows), usdIn(rows) / countIn(rows)];
  return { usd, variance: Math.max(0, sum(rows, ({ squares }) => squares) / count - usd ** 2) / count };
}

const CAUSES: Record<SpendPart, { words: string; fix: string }> = {
  volume: { words: "more calls", fix: "Look for a loop or a new caller among the costliest sessions." },
  tokens: { words: "more tokens for each call", fix: "Find what made prompts or answers longer, and cap it." },
  cache: { words: "fewer cache hits", fix: "Check for fallbacks, which meet a cold cache, and for a changing prefix." },
  model_mix: { words: "dearer models", fix: "Check which model is asked for, and how often a fallback answers." },
  other: { words: "reported costs that have no token counts", fix: "Record usage with each cost, to see why." },
  retries: { words: "attempts that did not succeed", fix: "Find what fails after it has been billed." },
};

type Evidence = Pick<Finding, "first_at" | "last_at"> & { dispatch_ids: string[] };

/** Null unless the part of the jump that lies in the reader's range bears it out. */
export function jumpFinding(found: Jump, change: SpendChange, { dispatch_ids, ...times }: Evidence): Finding | null {
  const { before, after, parts } = change;
  const each = (side: SpendSide) => Number(side.known_usd) / side.dispatches;
  const isReleases = found.between === "releases";
  const hasDoubled = (measure: (side: SpendSide) => number) => measure(after) >= JUMP.times * measure(before);
  const isBorneOut = hasDoubled(each) || (!isReleases && hasDoubled((side) => Number(side.known_usd)));
  const isKnown = before.unknown_attempts <= MOST_UNKNOWN * before.dispatches;
  if (!parts || !isBorneOut || !isKnown || after.dispatches < FEWEST.dispatches) return null;

  const counted = SPEND_PARTS.filter((part) => part !== "volume" || !hasDoubled(each)) as Some<SpendPart>;
  const { words, fix } = CAUSES[highest(counted, (part) => Number(parts[part]))];
  const [subject, amountOf] = hasDoubled(each)
    ? ["for each dispatch", each]
    : ["in a day", (side: SpendSide) => Number(side.known_usd)];
  const [was, is] = [before, after].map((side) => formatUsd(amountOf(side)));
  const whose = found.runtime === null ? "" : ` of ${found.runtime}`;
  return {
    id: ["spend_jump", found.runtime ?? "", ...Object.values(found.after.filter).slice(0, 1)]
      .flat()
      .map(encodeURIComponent)
      .join("/"),
    rule: "spend_jump",
    severity: "medium",
    sentence: `Known spend ${subject}${whose} rose from ${was} ${found.before.name} to ${is} ${found.after.name}${isReleases ? "" : " (UTC)"}, mostly from ${words}.`,
    fix,
    leg: null,
    dispatches: after.dispatches,
    ...times,
    cost: {
      note: "The extra over what was spent before.",
      spend: { usd: sumUsd(counted.map((part) => parts[part])), basis: "estimate" },
    },
    evidence: { filter: after.filter, dispatch_ids },
    change,
  };
}
