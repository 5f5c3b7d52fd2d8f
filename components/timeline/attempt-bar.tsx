import clsx from "clsx";
import { formatDuration, formatMs } from "@/components/format/numbers";
import { TONES } from "@/components/ledger/tones";
import { legName, REASON_LABELS } from "@/components/ledger/words";
import { Hint } from "@/components/ui/hint";
import { percent, placed, widthOf } from "./placement";
import { positionOf, type Scale } from "./scale";
import { failureNoun } from "./sentence";
import type { Step, TrackAttempt } from "./track";

interface Props {
  step: Step;
  scale: Scale;
  /** Where the next bar in this lane starts, from 0 to 1. The caption has the room up to there. */
  nextPosition: number | null;
}

export function AttemptBar({ step: { attempt, bar }, scale, nextPosition }: Props) {
  const position = positionOf(scale, bar.from);
  const latency = bar.ms === null ? "latency not recorded" : formatMs(bar.ms);
  const result = attempt.settlement === "ok" ? "ok" : failureNoun(attempt);
  const title = `Attempt ${attempt.ordinal + 1}: ${result}, ${latency}`;
  const hint = (
    <>
      <p className="font-medium">{title}</p>
      <p className="wrap-anywhere text-faint">
        {[REASON_LABELS[attempt.reason], legName(attempt.leg), attempt.status, attempt.evidence]
          .filter(Boolean)
          .join(" · ")}
      </p>
    </>
  );
  // The last caption may run a little past the axis, into the margin that is kept for it.
  const room = nextPosition === null ? `calc(${percent(1 - position)} + 1.75rem)` : percent(nextPosition - position);
  return (
    <>
      <span
        aria-hidden
        className="@container absolute top-2 h-4 text-2xs tabular-nums"
        style={{ left: percent(position), width: room }}
      >
        <span className="hidden whitespace-nowrap text-soft @min-[1.5rem]:inline">
          <span className="font-medium">
            {attempt.settlement === "ok" ? "ok" : (attempt.status ?? `#${attempt.ordinal + 1}`)}
          </span>
          <span className="hidden text-faint @min-[5rem]:inline">
            {" "}
            {bar.ms === null ? "?" : formatDuration(bar.ms)}
          </span>
        </span>
      </span>
      <Hint content={hint}>
        <button
          type="button"
          aria-label={title}
          style={placed(scale, bar)}
          className={clsx(
            "absolute top-6.5 z-10 h-4.5 min-w-[3px] cursor-default after:absolute after:-inset-1",
            widthOf(scale, bar) > 0.01 ? "rounded-[3px]" : "rounded-[1px]",
            barLook(attempt),
          )}
        />
      </Hint>
    </>
  );
}

function barLook({ settlement, evidence, latency_ms }: TrackAttempt): string {
  const { swatch, outline } = TONES[settlement];
  if (evidence === "modelled") return clsx("border-[1.5px] bg-surface", outline);
  if (evidence === "unsupported") return clsx("border-[1.5px] border-dashed bg-surface", outline);
  return clsx(swatch, latency_ms === null && settlement !== "unknown" && "striped");
}
