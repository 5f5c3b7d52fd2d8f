import { formatTime, formatUtc } from "@/components/shared/format/times";
import { Swatch } from "@/components/shared/ui/text";
import {
  flooredMs,
  formatDuration,
  formatDurationInColumn,
  formatExactUsd,
  formatMs,
  formatUsd,
  type Rounding,
} from "@/lib/base/numbers";
import type { DispatchReply } from "@/lib/contract/schemas/dispatch";
import type { Totals } from "@/lib/contract/schemas/totals";
import { uncostedAttempts } from "@/lib/contract/totals";
import { legName } from "@/lib/core/ledger/leg";
import type { Usd } from "@/lib/core/ledger/money";
import type { Leg } from "@/lib/core/ledger/words";

export function AtLeast() {
  return <span className="font-normal text-faint text-xs tracking-normal">at least </span>;
}

/** Stands where a value would, so that a missing one is never read as zero. */
export function Unknown({ children = "unknown" }: { children?: string }) {
  return (
    <span className="whitespace-nowrap font-normal text-faint">
      <Swatch className="hatched mr-1.5" />
      {children}
    </span>
  );
}

interface DurationProps {
  ms: number | null;
  atLeast?: boolean;
  /** To the millisecond. */
  exact?: boolean;
}

export function Duration({ ms, atLeast = false, exact = false }: DurationProps) {
  // "At least 0 ms" would say nothing, and look like zero.
  if (ms === null || (atLeast && ms === 0)) return <Unknown>not recorded</Unknown>;
  return (
    <span className="whitespace-nowrap" title={exact ? formatDuration(ms) : formatMs(ms)}>
      {atLeast && <AtLeast />}
      {exact ? formatMs(atLeast ? Math.floor(ms) : ms) : formatDurationInColumn(atLeast ? flooredMs(ms) : ms)}
    </span>
  );
}

export function Latency({ totals, rank }: { totals: Totals; rank: "p50" | "p95" }) {
  if (totals.settlements.ok === 0) return <span className="whitespace-nowrap text-faint">no answers</span>;
  return <Duration ms={totals.answer_ms[rank]} />;
}

interface MoneyProps {
  usd: Usd | null;
  atLeast?: boolean;
  format?: (usd: Usd, rounding: Rounding) => string;
}

export function Money({ usd, atLeast = false, format = formatUsd }: MoneyProps) {
  if (usd === null) return <Unknown />;
  return (
    <span className="whitespace-nowrap" title={formatExactUsd(usd)}>
      {atLeast && <AtLeast />}
      {format(usd, atLeast ? "down" : "nearest")}
    </span>
  );
}

/** Known spend, as a lower bound where the cost of any attempt is unknown. */
export function KnownSpend({ totals, format }: { totals: Totals } & Pick<MoneyProps, "format">) {
  return <Money usd={totals.spend.known_usd} atLeast={uncostedAttempts(totals) > 0} format={format} />;
}

/** An amount as a number to sort or draw by. Unknown stays unknown. */
export function sortableUsd(usd: Usd | null | undefined): number | null {
  return usd == null ? null : Number(usd);
}

export function hasUncostedAttempt({ attempts }: DispatchReply): boolean {
  return attempts.some(({ billing }) => billing === "unpriced" || billing === "unreported");
}

/** A dispatch's duration, or failing that the part of it that was recorded. */
export function knownDuration(dispatch: DispatchReply): { ms: number | null; atLeast: boolean } {
  if (dispatch.duration_ms !== null) return { ms: dispatch.duration_ms, atLeast: dispatch.outcome === "open" };
  const parts = [dispatch.working_ms, dispatch.waiting_ms].filter((ms) => ms !== null);
  const sumMs = parts.reduce((total, ms) => total + ms, 0);
  const lastStart = dispatch.attempts.at(-1)?.started_at ?? dispatch.started_at;
  const knownMs = Math.max(sumMs, Date.parse(lastStart) - Date.parse(dispatch.started_at));
  return { ms: knownMs > 0 ? knownMs : null, atLeast: true };
}

export function LocalTime({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatUtc(at)}>
      {formatTime(at)}
    </time>
  );
}

export function LegName({ leg }: { leg: Leg }) {
  return (
    <span className="block truncate normal-nums" title={legName(leg)}>
      {leg.provider !== null && <span className="text-faint">{leg.provider}/</span>}
      {leg.model ?? <span className="text-faint italic">unknown model</span>}
    </span>
  );
}

export function TextCell({ text }: { text: string | null }) {
  return (
    <span className="block truncate text-soft" title={text ?? undefined}>
      {text}
    </span>
  );
}
