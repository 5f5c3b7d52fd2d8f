import type { Period } from "@/components/shared/filter/range";
import { formatClock, formatDay, formatMonth, formatSpan } from "@/components/shared/format/times";
import { DAY_MS } from "@/lib/base/units";
import type { SeriesRow } from "@/lib/contract/schemas/totals";
import { BUCKET_MS, type SeriesBucket } from "@/lib/contract/totals";

const MOST_BARS = 200;
const TICK_STEPS_IN_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720];
/** The room that a label needs: a time, a date, and the number of a day alone. */
const TICK_PX = { time: 80, date: 56, day: 28 };
const DAYS_IN_A_WEEK = 7;

/** The finest bucket that still gives bars wide enough to point at. */
export function bucketFor({ fromMs, toMs }: Period, mostBars = MOST_BARS): SeriesBucket {
  return (["minute", "15m", "hour"] as const).find((name) => (toMs - fromMs) / BUCKET_MS[name] <= mostBars) ?? "day";
}

/** The part of the range that the row's bucket covers. */
export function periodOf({ start }: Pick<SeriesRow, "start">, bucket: SeriesBucket, range: Period): Period {
  return { fromMs: Math.max(Date.parse(start), range.fromMs), toMs: Math.min(endOf(start, bucket), range.toMs) };
}

function endOf(start: string, bucket: SeriesBucket): number {
  const date = new Date(start);
  if (BUCKET_MS[bucket] < DAY_MS) return date.getTime() + BUCKET_MS[bucket];
  // A local day is not always 24 hours long, and does not always begin at midnight.
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  return (
    bucket === "month" ? new Date(year, month + 1) : new Date(year, month, day + BUCKET_MS[bucket] / DAY_MS)
  ).getTime();
}

/** A day, a week or a month that the range cuts short says so, since its figures would otherwise look low. */
export function bucketLabel(start: string, bucket: SeriesBucket, range: Period): string {
  const { fromMs, toMs } = periodOf({ start }, bucket, range);
  if (BUCKET_MS[bucket] < DAY_MS) return formatSpan(fromMs, toMs);
  const name = bucket === "month" ? formatMonth(start) : `${bucket === "week" ? "Week of " : ""}${formatDay(start)}`;
  return fromMs > Date.parse(start) || toMs < endOf(start, bucket) ? `${name}, in part` : name;
}

/** Labels by bucket start, for an axis of this width: those on round local times, as many as fit. */
export function timeTicks(starts: readonly string[], widthPx: number): Map<string, string> {
  const every = (minutes: number) => starts.filter((start) => minuteOfDay(start) % minutes === 0);
  const step = TICK_STEPS_IN_MINUTES.find((minutes) => every(minutes).length * TICK_PX.time <= widthPx);
  const labelOf = (start: string) => (minuteOfDay(start) === 0 ? formatDay(start) : formatClock(start));
  if (step !== undefined) return new Map(every(step).map((start) => [start, labelOf(start)]));

  const days = every(24 * 60);
  const hasYear = days.some((start) => new Date(start).getFullYear() !== new Date().getFullYear());
  const stride = Math.ceil((days.length * (hasYear ? TICK_PX.time : TICK_PX.date)) / Math.max(1, widthPx));
  // A week has all its days even on a phone, where only the first names its month.
  if (stride > 1 && days.length <= DAYS_IN_A_WEEK + 1 && days.length * TICK_PX.day <= widthPx) {
    const short = (start: string, index: number) =>
      formatDay(start)
        .split(" ")
        .slice(index === 0 ? 0 : 1, 2)
        .join(" ");
    return new Map(days.map((start, index) => [start, short(start, index)]));
  }
  return new Map(days.filter((_, index) => index % stride === 0).map((start) => [start, labelOf(start)]));
}

function minuteOfDay(start: string): number {
  const date = new Date(start);
  return date.getHours() * 60 + date.getMinutes();
}
