type Instant = string | number;

const DAY = { month: "short", day: "numeric" } as const;
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

const day = new Intl.DateTimeFormat("en-US", DAY);
const clock = new Intl.DateTimeFormat("en-US", CLOCK);
const second = new Intl.DateTimeFormat("en-US", { ...CLOCK, second: "2-digit" });

/** The local day, with its year where that is not this one. */
export function formatDay(at: Instant): string {
  const date = new Date(at);
  const thisYear = date.getFullYear() === new Date().getFullYear();
  return thisYear ? day.format(date) : `${day.format(date)} ${date.getFullYear()}`;
}

export function formatMonth(at: Instant): string {
  return new Date(at).toLocaleDateString("en-US", { month: "long", year: "numeric" });
}

export function formatClock(at: Instant): string {
  return clock.format(new Date(at));
}

export function formatTime(at: Instant): string {
  return `${formatDay(at)}, ${second.format(new Date(at))}`;
}

export function formatUtc(at: Instant): string {
  return new Date(at).toISOString().replace("T", " ").replace("Z", " UTC");
}

export function formatSpan(from: Instant, to: Instant): string {
  const end = formatDay(from) === formatDay(to) ? formatClock(to) : `${formatDay(to)}, ${formatClock(to)}`;
  return `${formatDay(from)}, ${formatClock(from)} – ${end}`;
}

/** The value that a `datetime-local` input takes for this instant. */
export function toLocalInput(atMs: number): string {
  return new Date(atMs - new Date(atMs).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
