import { sum } from "d3-array";
import { LONG_RUN } from "./limit";
import type { Sent } from "./trace";

const NEARLY_ALL = 0.9;

export function hasLimitStatus({ attempt }: Sent): boolean {
  return (attempt.result.failure?.status ?? 429) === 429;
}

/** The refusals, in runs that no admission breaks. */
function runsIn(sent: readonly Sent[]): Sent[][] {
  const runs: Sent[][] = [[]];
  for (const each of sent) {
    if (each.verdict === "refused") runs.at(-1)?.push(each);
    else if (each.verdict === "admitted" && runs.at(-1)?.length) runs.push([]);
  }
  return runs;
}

/** The run that holds nearly all the refusals, if one does. Many rules would fit it, so it shows none. */
export function soleRunIn(sent: readonly Sent[]): Sent[] | undefined {
  const runs = runsIn(sent);
  const refusals = sum(runs, (run) => run.length);
  return runs.find((run) => run.length >= NEARLY_ALL * refusals);
}

/** Whether 429s began and never stopped. Nothing can then tell an outage from a limit that the retries kept shut. */
export function endsShut(sent: readonly Sent[]): boolean {
  const run = soleRunIn(sent) ?? [];
  const last = sent.findLast(({ verdict }) => verdict !== "failed");
  return run.length >= LONG_RUN.rough && run.at(-1) === last && run.every(hasLimitStatus);
}

/** Takes each long run of refusals for an outage. It is the same list if there is none. */
export function withoutLongRuns(sent: Sent[]): Sent[] {
  const outages = new Set(runsIn(sent).flatMap((run) => (run.length >= LONG_RUN.rough ? run : [])));
  return outages.size === 0 ? sent : sent.map((each) => (outages.has(each) ? { ...each, verdict: "failed" } : each));
}
