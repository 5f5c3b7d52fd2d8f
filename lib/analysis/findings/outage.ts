import { sum } from "d3-array";
import { formatCount, formatDuration, formatPercent, plural } from "@/lib/base/numbers";
import { formatInstant } from "@/lib/base/units";
import { LONG_OUTAGE_MS } from "@/lib/contract/names";
import type { Finding, FindingCost, OutageSpell } from "@/lib/contract/schemas/finding";
import { legName } from "@/lib/core/ledger/leg";
import { dispatchesOf, failedAmong, findingOf, spendOn, timeOf } from "./finding";
import { LEG_DOMAINS, type LegOutages, type Observation, type Outage, outagesByLeg } from "./outages";
import { highest, isSome, legKeyOf, type Some, type Traffic } from "./traffic";

/** A leg's worst long outages each get a finding. The rest share one. */
const MOST_SEPARATE = 3;
const MOST_SPELLS_LISTED = 20;
/** An outage that fails a smaller share of requests is called partial. */
const WHOLE_SHARE = 0.8;

export function outage({ dispatches, unfiltered }: Traffic): Finding[] {
  const selected = new Set(dispatches.map(({ id }) => id));
  return outagesByLeg(unfiltered).flatMap((onLeg) => {
    const selectedOutages = onLeg.outages
      .map((found) => ({ ...found, failures: found.failures.filter(({ dispatch }) => selected.has(dispatch.id)) }))
      .filter(({ failures }) => failures.length > 0)
      .sort((a, b) => b.failedProbes - a.failedProbes);
    const separate = selectedOutages.filter(isLong).slice(0, MOST_SEPARATE);
    const groups = [...separate.map((one) => [one]), selectedOutages.filter((one) => !separate.includes(one))];
    return groups.filter(isSome).map((group) => report(onLeg, group));
  });
}

function report(onLeg: LegOutages, outages: Some<Outage>): Finding {
  const failures = outages.flatMap((one) => one.failures) as Some<Observation>;
  const cases = failures.toSorted((a, b) => Number(isLost(b)) - Number(isLost(a))) as Some<Observation>;
  const long = outages.some(isLong);
  const ifShort = cases.some(isLost) ? "medium" : "low";
  return findingOf(cases, {
    rule: "outage",
    severity: long ? "high" : ifShort,
    subject: [outages[0].fromMs],
    leg: onLeg.leg,
    sentence: sentenceOf(onLeg, outages, dispatchesOf(cases).length),
    fix: long
      ? "Backoff cannot outlast this. Fall back to a leg at another provider, and let a breaker skip this one while it is down."
      : `Spread the retries over more than ${formatDuration(longestMs(outages))}, or fall back to another leg.`,
    cost: costOf(cases),
    filter: {
      domain: LEG_DOMAINS.filter((domain) => cases.some(({ attempt }) => attempt.domain === domain)),
    },
    spells: outages.slice(0, MOST_SPELLS_LISTED).map(spellOf),
  });
}

function sentenceOf({ leg, usualRate }: LegOutages, outages: Some<Outage>, dispatches: number): string {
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

function costOf(cases: Some<Observation>): FindingCost {
  const failed = cases.map(({ attempt }) => attempt);
  const [{ attempt: onLeg }] = cases;
  const answeredElsewhere = dispatchesOf(cases).flatMap(({ attempts }) =>
    attempts.filter((attempt) => attempt.settlement === "ok" && legKeyOf(attempt) !== legKeyOf(onLeg)),
  );
  const spansMs = cases.flatMap(({ dispatch, attempt }) =>
    attempt === dispatch.attempts.at(-1) ? [attempt.latencyMs] : [attempt.latencyMs, attempt.delayMs],
  );
  return {
    note: "The failed attempts and their waits. Spend also counts the fallbacks that answered instead.",
    spend: spendOn([...failed, ...answeredElsewhere]),
    time: timeOf(spansMs),
    failed_dispatches: failedAmong(cases),
  };
}

function spellOf({ fromMs, toMs, recovered, failures }: Outage): OutageSpell {
  const dispatches = new Set(failures.map(({ dispatch }) => dispatch)).size;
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

function isLost({ dispatch }: Observation): boolean {
  return dispatch.outcome === "failed";
}
