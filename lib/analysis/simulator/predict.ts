import type { JudgedFigure } from "@/lib/contract/names";
import type { Evidence, Figures, SimulatedFigures } from "@/lib/contract/schemas/simulate";
import type { Policy } from "@/lib/core/retry";
import type { RunDraws } from "./health/leg-health";
import { IN_DOUBT, NOTE, NOTES } from "./notes";
import { clamp, mean } from "./numbers";
import { drawsOf, replayOf } from "./replay/runs";
import type { Differences } from "./report/changed";
import { figuresOf, meanFigures, type Run, rounded, Tally, total } from "./report/figures";
import { unsupportedFigures, withIntervals } from "./report/intervals";
import type { Caveats } from "./report/warnings";
import { scaleOf, type Window } from "./window";

/** How many runs to make: as many as fit in a budget of attempts, within the two bounds. */
export interface Effort {
  least: number;
  /** The minimum where many attempts fall in coverage gaps, whose uncertainty shows only in the spread of the runs. */
  leastWithGaps: number;
  most: number;
  attemptsPerDispatch: number;
}

export const FULL_EFFORT: Effort = { least: 8, leastWithGaps: 24, most: 96, attemptsPerDispatch: 10 };
/** A budget grows with its window only between these sizes. */
const BUDGETED_DISPATCHES = { least: 2000, most: 20_000 };
/** Coverage gaps that touch a smaller share of the dispatches than this are ignored. */
const GAP_SHARE = 0.005;

export interface Prediction {
  simulated: SimulatedFigures;
  evidence: Evidence;
  unsupportedFigures: JudgedFigure[];
  runs: Run[];
  caveats: Caveats;
}

export function recordedFigures(window: Window): Figures {
  return meanFigures([figuresOf(window.recorded, scaleOf(window))], window.sampling === null);
}

/** Replays a window under a policy: once if no random draw matters, and otherwise several times. */
export function predict(
  window: Window,
  policy: Policy,
  seed: number,
  effort: Effort,
  differences?: Differences,
): Prediction {
  const replay = replayOf(window.model, window.dispatches, policy);
  const scale = scaleOf(window);
  const certain = new Tally(window.lowerBounds);
  replay.eachCertain((dispatch, ending) => {
    certain.add(ending);
    differences?.add(dispatch, ending, true);
  });

  let isRandom = false;
  function runWith(draws: RunDraws): Run {
    const uncertain = new Tally(window.lowerBounds);
    isRandom = replay.run(draws, (dispatch, ending) => {
      uncertain.add(ending);
      if (draws.assume === "likely") differences?.add(dispatch, ending, false);
    });
    return [certain, uncertain];
  }

  const first = runWith(drawsOf(seed, 0));
  const runs = [first];
  const hasGaps = (first[1].notes.get("coverage_gap") ?? 0) > GAP_SHARE * window.dispatches.length;
  const least = hasGaps ? effort.leastWithGaps : effort.least;
  const wanted = isRandom ? runsFor(window, first[1].attempts, { ...effort, least }) : 1;
  for (let run = 1; run < wanted; run++) runs.push(runWith(drawsOf(seed, run)));

  const average = (of: (tally: Tally) => number) => mean(runs.map((run) => total(run, of))) * scale;
  const noted = NOTES.map((note) => [note, average(({ notes }) => notes.get(note) ?? 0)] as const);
  const notes = new Map(noted.filter(([, count]) => count > 0));
  const inDoubt = [...notes.keys()].some((note) => NOTE[note] & IN_DOUBT);
  const extremes = inDoubt ? [runWith(drawsOf(seed, 0, "best")), runWith(drawsOf(seed, 0, "worst"))] : [];

  const recorded = recordedFigures(window);
  const figures = runs.map((run) => figuresOf(run, scale));
  const spread = {
    centre: meanFigures(figures, window.sampling === null),
    runs: figures,
    extremes: extremes.map((run) => figuresOf(run, scale)),
    recorded,
    dispatches: window.total,
    sampledShare: 1 / scale,
    sample: first,
  };
  const usual = withIntervals(spread);
  const modelled = rounded(average((tally) => tally.modelled));
  const unsupported = rounded(average((tally) => tally.unsupported));
  const isLimited = notes.has("limited") || notes.has("unexplained_limit");
  const support = { simulated: usual, recorded, dispatches: window.total, runs, extremes, scale, isLimited };
  const open = unsupportedFigures(support);
  const simulated = open.length > 0 ? withIntervals({ ...spread, isOpen: true }) : usual;
  // The count of failures can be well supported while the time and the attempts that they take are not.
  if (!open.includes("failed")) simulated.failed_interval = usual.failed_interval;
  const { mostAttempts, sharesTime } = replay;
  const { dispatches, lowerBounds, sampling } = window;
  const limits = { mostAttempts, sharesTime, sampling };
  return {
    simulated,
    evidence: { replayed: rounded(simulated.attempts - modelled - unsupported), modelled, unsupported },
    unsupportedFigures: open,
    runs,
    caveats: { policy, dispatches, lowerBounds, notes, figures: simulated, unsupportedFigures: open, ...limits },
  };
}

export function runsFor({ dispatches }: Window, attemptsInARun: number, effort: Effort): number {
  const budget =
    effort.attemptsPerDispatch * clamp(dispatches.length, BUDGETED_DISPATCHES.least, BUDGETED_DISPATCHES.most);
  return clamp(Math.floor(budget / (attemptsInARun + 1)), effort.least, effort.most);
}
