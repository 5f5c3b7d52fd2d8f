import clsx from "clsx";
import { Fragment, type ReactNode } from "react";
import { LegendItem } from "@/components/shared/charts/parts";
import { percent } from "@/components/shared/format/change";
import { TONES } from "@/components/shared/ledger/tones";
import { formatDuration } from "@/lib/base/numbers";
import type { DispatchReply } from "@/lib/contract/schemas/dispatch";
import { legKey } from "@/lib/core/ledger/leg";
import { SETTLEMENTS } from "@/lib/core/ledger/words";
import { Lane } from "./lane";
import { positionOf, retryAfterOf, type Scale, scaleOf, type Tick, ticksOf } from "./scale";
import { layTrack, recordedAttempts, type TrackAttempt } from "./track";

const MOST_TICKS = 8;

export interface Run {
  name: string;
  heading: ReactNode;
  attempts: readonly TrackAttempt[];
  /** From the dispatch's start. */
  deadlineMs: number | null;
}

/** One or more runs of a dispatch on a shared axis: a lane for each leg, and a bar for each attempt. */
export function Timeline({ runs }: { runs: readonly Run[] }) {
  const laid = runs.map((run) => ({ ...run, track: layTrack(run.attempts) }));
  const markersMs = laid.flatMap(({ track, deadlineMs }) => [
    deadlineMs,
    ...track.steps.map((step) => retryAfterOf(step)?.ms),
  ]);
  const scale = scaleOf(
    laid.map(({ track }) => track),
    markersMs.filter((ms) => ms != null),
  );
  const ticks = ticksOf(scale, MOST_TICKS);

  return (
    <div className="@container">
      {laid.map(({ name, heading, track, deadlineMs }) => (
        <Fragment key={name}>
          <div className="px-4 py-2.5 not-first:border-t">{heading}</div>
          {deadlineMs !== null && <div className="h-3 nth-2:@2xl:hidden" />}
          <figure aria-label={`${name} timeline`} className="relative [--lane:5.75rem] @2xl:[--lane:4.5625rem]">
            <div className="timeline-row pointer-events-none absolute inset-0">
              <div className="relative -col-start-2">
                {ticks.map(({ ms, position }) => (
                  <span
                    key={ms}
                    className="absolute inset-y-0 border-wash border-l"
                    style={{ left: percent(position) }}
                  />
                ))}
                {deadlineMs !== null && <DeadlineLine ms={deadlineMs} scale={scale} />}
              </div>
            </div>
            {track.legs.map((leg, lane) => (
              <Lane key={legKey(leg)} track={track} lane={lane} leg={leg} scale={scale} />
            ))}
            {track.legs.length === 0 && (
              <p className="relative border-t px-4 py-6 text-center text-faint">No attempt was sent.</p>
            )}
          </figure>
        </Fragment>
      ))}
      {scale.spanMs > 0 && <TimeAxis ticks={ticks} />}
    </div>
  );
}

function TimeAxis({ ticks }: { ticks: Tick[] }) {
  return (
    <div aria-hidden className="timeline-row border-t">
      <div className="relative -col-start-2 h-7 text-2xs text-faint tabular-nums">
        {ticks.map(({ ms, position, atLeast }, index) => (
          <span
            key={ms}
            style={{ left: percent(position) }}
            className={clsx(
              "absolute top-1.5 -translate-x-1/2 whitespace-nowrap",
              index % 2 === 1 && ticks.length > 4 && "@max-2xl:hidden",
            )}
          >
            {atLeast && "≥ "}
            {ms === 0 ? "0" : formatDuration(ms, atLeast ? "down" : "nearest")}
          </span>
        ))}
      </div>
    </div>
  );
}

function DeadlineLine({ ms, scale }: { ms: number; scale: Scale }) {
  const beyond = ms > scale.spanMs;
  const position = beyond ? 1 : positionOf(scale, { ms: Math.max(0, ms), past: 0 });
  return (
    <span
      style={{ left: percent(position) }}
      className={clsx("absolute inset-y-0", !beyond && "border-failed border-l border-dashed")}
    >
      <span
        className={clsx(
          "absolute -top-5 whitespace-nowrap text-2xs",
          beyond ? "text-faint" : "text-failed-ink",
          position > 0.3 && "right-0",
        )}
      >
        {ms < 0 ? "Deadline already past" : `Deadline at ${formatDuration(ms)}`}
        {beyond && " →"}
      </span>
    </span>
  );
}

/** Explains only the marks that are drawn. */
export function TimelineLegend({ attempts }: { attempts: readonly TrackAttempt[] }) {
  const unrecorded = attempts.some(
    (attempt, index) =>
      attempt.latency_ms === null || (attempt.delay_ms === null && (attempts[index + 1]?.ordinal ?? 0) > 0),
  );
  const has = (test: (attempt: TrackAttempt) => boolean) => attempts.some(test);
  return (
    <p className="flex flex-wrap gap-x-4 gap-y-1 px-1 text-faint text-xs">
      {SETTLEMENTS.filter((name) => has(({ settlement }) => settlement === name)).map((name) => (
        <LegendItem key={name} swatch={TONES[name].swatch}>
          {name === "unknown" ? "Unknown: may have been billed" : TONES[name].label}
        </LegendItem>
      ))}
      {has(({ retry_after_ms }) => retry_after_ms !== null) && (
        <LegendItem swatch="w-0.5! h-3! bg-rescued">Retry-After</LegendItem>
      )}
      {unrecorded && (
        <LegendItem swatch="striped bg-cancelled w-4!">Length not recorded (?), and not to scale</LegendItem>
      )}
      {has(({ evidence }) => evidence === "modelled") && <LegendItem swatch="border border-soft">Modelled</LegendItem>}
      {has(({ evidence }) => evidence === "unsupported") && (
        <LegendItem swatch="border border-soft border-dashed">Unsupported by nearby traffic</LegendItem>
      )}
    </p>
  );
}

export function recordedRun(dispatch: DispatchReply): Omit<Run, "heading"> {
  return {
    name: "Recorded",
    attempts: recordedAttempts(dispatch),
    deadlineMs: deadlineOf(dispatch, dispatch.policy?.deadline_ms ?? null),
  };
}

/** The earlier of the recorded deadline and a policy's, from the dispatch's start. */
export function deadlineOf({ deadline_at, started_at }: DispatchReply, policyMs: number | null): number | null {
  const recordedMs = deadline_at === null ? null : Date.parse(deadline_at) - Date.parse(started_at);
  const known = [recordedMs, policyMs].filter((ms) => ms !== null);
  return known.length === 0 ? null : Math.min(...known);
}
