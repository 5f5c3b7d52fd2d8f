import { bisector, min, sum } from "d3-array";
import { formatCount, formatDuration, formatPercent, plural } from "@/lib/base/numbers";
import { formatInstant } from "@/lib/base/units";
import { LONG_OUTAGE_MS } from "@/lib/contract/names";
import type { Finding, FindingCost, OutageSpell } from "@/lib/contract/schemas/finding";
import { legName } from "@/lib/core/ledger/leg";
import { sumUsd, type Usd } from "@/lib/core/ledger/money";
import type { Leg } from "@/lib/core/ledger/words";
import { type Brief, type Case, dispatchesOf, failedAmong, findingOf, lostFirst } from "./finding";
import { LEG_DOMAINS, type Spell } from "./spells";
import { highest, isSome, type Some } from "./traffic";

/** A leg's worst long outages each get a finding. The rest share one. */
const MOST_SEPARATE = 3;
const MOST_SPELLS_LISTED = 20;
/** An outage that fails a smaller share of requests is called partial. */
const WHOLE_SHARE = 0.8;

/** A dispatch whose probe of a leg failed, with sums over its attempts that failed there. */
export interface Failure extends Brief {
  /** The probe's place among the leg's, and when it began and ended. */
  place: number;
  probeMs: number;
  probeEndMs: number;
  /** When the last of those attempts ended. */
  endMs: number;
  /** When the leg's next probe was sent, and when this dispatch next succeeded there, where those are known. */
  nextMs: number | null;
  answeredMs: number | null;
  /** Their known spend, with that of an answer from another leg, and whether any cost is missing from it. */
  usd: Usd | null;
  isUncosted: boolean;
  /** Their known latencies and the waits after them, and whether any is missing. */
  lostMs: number | null;
  isUntimed: boolean;
}

export interface LegHealth {
  leg: Leg;
  spells: readonly Spell[];
  usualRate: number | null;
  /** In order, and at least those within the spells. */
  failures: readonly Failure[];
}

interface Outage {
  fromMs: number;
  toMs: number;
  recovered: boolean;
  /** How many dispatches first reached the leg meanwhile, and how many of them it failed. */
  probes: number;
  failedProbes: number;
  failures: Failure[];
}

const byPlace = bisector(({ place }: Failure) => place);

/** A leg's outages are judged on all its probes, and reported for the dispatches that are selected. */
export function outages(onLeg: LegHealth, isSelected: (id: string) => boolean): Finding[] {
  const selected = onLeg.spells
    .map((spell) => {
      const inside = onLeg.failures.slice(
        byPlace.left(onLeg.failures, spell.first),
        byPlace.right(onLeg.failures, spell.last),
      );
      return { ...outageOf(spell, inside as Some<Failure>), failures: inside.filter(({ id }) => isSelected(id)) };
    })
    .filter(({ failures }) => failures.length > 0)
    .sort((a, b) => b.failedProbes - a.failedProbes);
  const separate = selected.filter(isLong).slice(0, MOST_SEPARATE);
  const groups = [...separate.map((one) => [one]), selected.filter((one) => !separate.includes(one))];
  return groups.filter(isSome).map((group) => report(onLeg, group));
}

/** An outage lasts beyond its last probe while the retries of its own dispatches are all that is seen, and fail. */
function outageOf({ first, last, failed, recovered }: Spell, failures: Some<Failure>): Omit<Outage, "failures"> {
  const final = failures.at(-1) as Failure;
  const answeredMs = min(failures, ({ answeredMs }) => (Number(answeredMs) > final.probeMs ? answeredMs : null));
  const retriedMs = Math.min(
    highest(failures, ({ endMs }) => endMs).endMs,
    final.nextMs ?? Infinity,
    answeredMs ?? Infinity,
  );
  return {
    fromMs: highest(failures, ({ probeMs }) => -probeMs).probeMs,
    toMs: Math.max(highest(failures, ({ probeEndMs }) => probeEndMs).probeEndMs, retriedMs),
    recovered: recovered || answeredMs !== undefined,
    probes: last - first + 1,
    failedProbes: failed,
  };
}

function report(onLeg: LegHealth, outages: Some<Outage>): Finding {
  const cases = lostFirst(
    outages.flatMap(({ failures }) => failures.map((dispatch) => ({ dispatch }))) as Some<Case<Failure>>,
  );
  const long = outages.some(isLong);
  const ifShort = failedAmong(cases) > 0 ? "medium" : "low";
  return findingOf(cases, {
    rule: "outage",
    severity: long ? "high" : ifShort,
    subject: [outages[0].fromMs],
    leg: onLeg.leg,
    sentence: sentenceOf(onLeg, outages, cases.length),
    fix: long
      ? "Backoff cannot outlast this. Fall back to a leg at another provider, and let a breaker skip this one while it is down."
      : `Spread the retries over more than ${formatDuration(longestMs(outages))}, or fall back to another leg.`,
    cost: costOf(cases),
    filter: { domain: [...LEG_DOMAINS] },
    spells: outages.slice(0, MOST_SPELLS_LISTED).map(spellOf),
  });
}

function sentenceOf({ leg, usualRate }: LegHealth, outages: Some<Outage>, dispatches: number): string {
  const hit = `hit ${plural(dispatches, "dispatch", "dispatches")}`;
  const length = formatDuration(longestMs(outages));
  const share = sum(outages, (one) => one.failedProbes) / sum(outages, (one) => one.probes);
  const usually = usualRate === null ? "" : `, against ${formatPercent(usualRate)} at other times`;
  const rates = `${formatPercent(share)} of first tries failed${usually}`;

  if (outages.length > 1) {
    return `${legName(leg)} had ${formatCount(outages.length)} outages of up to ${length} that ${hit}: ${rates}.`;
  }
  const lasted = outages[0].recovered ? length : `at least ${formatDuration(longestMs(outages), "down")}`;
  const kind = share < WHOLE_SHARE ? "a partial outage" : "an outage";
  return `${legName(leg)} had ${kind} of ${lasted} that ${hit}: ${rates}.`;
}

function costOf(cases: Some<Case<Failure>>): FindingCost {
  const failures = dispatchesOf(cases);
  const [isUncosted, isUntimed] = [failures.some((one) => one.isUncosted), failures.some((one) => one.isUntimed)];
  const knownMs = failures.flatMap(({ lostMs }) => lostMs ?? []);
  return {
    note: "The failed attempts and their waits. Spend also counts the fallbacks that answered instead.",
    spend: {
      usd: sumUsd(failures.map(({ usd }) => usd)) ?? (isUncosted ? null : "0"),
      basis: isUncosted ? "at_least" : "exact",
    },
    time: { ms: knownMs.length === 0 ? null : sum(knownMs), basis: isUntimed ? "at_least" : "exact" },
    failed_dispatches: failedAmong(cases),
  };
}

function spellOf({ fromMs, toMs, recovered, failures }: Outage): OutageSpell {
  const dispatches = failures.length;
  return { began_at: formatInstant(fromMs), ended_at: formatInstant(Math.round(toMs)), recovered, dispatches };
}

function lengthMs({ fromMs, toMs }: Outage): number {
  return toMs - fromMs;
}

function longestMs(outages: Some<Outage>): number {
  return lengthMs(highest(outages, lengthMs));
}

function isLong(found: Outage): boolean {
  return lengthMs(found) >= LONG_OUTAGE_MS;
}
