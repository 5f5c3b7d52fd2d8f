import { durationsOf } from "@/lib/ledger/durations";
import { legOf } from "@/lib/ledger/leg";
import { sumUsd, type Usd } from "@/lib/ledger/money";
import { knownSpanMs } from "@/lib/ledger/settle";
import { promptTokens } from "@/lib/ledger/usage";
import { knownUsdOf } from "@/lib/pricing/cost";
import { formatInstant } from "@/lib/wire/instant";
import type { SessionDispatch } from "@/lib/wire/session";
import type { PricedDispatch } from "./dispatches";

/** A session's dispatches, oldest first, each with what the session had spent by its end. */
export function withRunningTotals(dispatches: readonly PricedDispatch[]): SessionDispatch[] {
  let spentUsd: Usd | null = null;
  let tokens: number | null = null;
  let unknownSoFar = 0;

  return dispatches.map((dispatch) => {
    const { attempts } = dispatch;
    const billed = attempts.filter(({ cost }) => cost.billing !== "released");
    const knownUsd = sumUsd(billed.map(({ cost }) => knownUsdOf(cost)));
    spentUsd = sumUsd([spentUsd, knownUsd]);
    unknownSoFar += billed.filter(({ cost }) => cost.billing !== "priced").length;
    // A running total of what was reported: `unknown_so_far` says when it is only a lower bound.
    for (const { usage } of attempts) if (usage) tokens = (tokens ?? 0) + promptTokens(usage) + (usage.output ?? 0);

    const last = attempts.at(-1);
    return {
      id: dispatch.id,
      purpose: dispatch.purpose,
      started_at: formatInstant(dispatch.startedAt),
      time_basis: dispatch.timeBasis,
      duration_ms: durationsOf(attempts).durationMs,
      at_least_ms: last
        ? Math.max(0, last.startedAt - dispatch.startedAt) + knownSpanMs([{ latencyMs: last.latencyMs }])
        : 0,
      outcome: dispatch.outcome,
      stop: dispatch.stop,
      attempts: attempts.length,
      leg: last ? legOf(last) : null,
      known_usd: billed.length === 0 ? "0" : knownUsd,
      cumulative_usd: spentUsd ?? (unknownSoFar === 0 ? "0" : null),
      cumulative_tokens: tokens,
      unknown_so_far: unknownSoFar,
    };
  });
}
