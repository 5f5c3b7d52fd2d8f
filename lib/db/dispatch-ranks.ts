import { type Column, type SQL, sql } from "drizzle-orm";
import { sumUsd } from "@/lib/ledger/money";
import type { AttemptRow } from "./attempt-rows";

type Ranked = Pick<AttemptRow, "startedAt" | "latencyMs" | "delayMs" | "knownUsd" | "provider" | "legModel">;

/** What a dispatch keeps of its attempts, to be ranked and found by. A figure is null where no attempt has one. */
export function ranksOf(startedAt: number, attempts: readonly Ranked[]) {
  let spanMs: number | null = null;
  let waitedMs: number | null = null;
  for (const { startedAt: sentAt, latencyMs, delayMs } of attempts) {
    if (latencyMs !== null) spanMs = Math.max(spanMs ?? -Infinity, sentAt - startedAt + latencyMs);
    if (delayMs !== null) waitedMs = (waitedMs ?? 0) + delayMs;
  }
  const amounts = attempts.map(({ knownUsd }) => knownUsd).filter((amount) => amount !== null);
  // Most dispatches have one amount, and exact arithmetic is slow enough to show in the rate of ingest.
  const totalUsd = amounts.length > 1 ? sumUsd(amounts) : (amounts[0] ?? null);
  const [first] = attempts;
  const changedLeg = attempts.some(
    ({ provider, legModel }) => provider !== first?.provider || legModel !== first.legModel,
  );
  return { totalUsd, spanMs, waitedMs, changedLeg };
}

/** A column as its index holds it. An unknown value ranks below a known zero. */
export function asRank(column: Column): SQL<number> {
  return sql<number>`coalesce(${sql.identifier(column.name)}::float8, -1)`;
}
