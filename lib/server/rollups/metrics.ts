// Prometheus's counters of the ledger. Each series has three amounts:
// - `held`, its total over the stored dispatches, which follows every change just as the rollups do;
// - `retired`, what deletions and repricings have taken from that, so that neither moves the counter;
// - `shown`, the highest that a scrape has seen. A later record can correct an earlier one, and the counter then
//   stands still until the total has caught up.

import Big from "big.js";
import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import { legKey } from "@/lib/core/ledger/leg";
import { OUTCOMES, SETTLEMENTS } from "@/lib/core/ledger/words";
import { unnest } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { counters } from "@/lib/server/db/schema";
import { mapInTurns } from "@/lib/server/process/turns";
import { type AttemptFacts, type Change, decodeFacts, type Facts, STORED_FACTS } from "./facts";

/** Legs past this many share the labels `provider="other",model="other"`. */
const MOST_LEGS = 200;
const OTHER_LEGS = legKey({ provider: "other", model: "other" });

const BOUNDS_S = [0.25, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, Infinity];
const BUCKETS = BOUNDS_S.map((bound) => (bound === Infinity ? "+Inf" : String(bound)));

export interface Series {
  help: string;
  /** The name of its own label. */
  label?: string;
  /** The values that are shown before any is counted, since `rate()` misses the first step of a new series. */
  always?: readonly string[];
  type?: "gauge" | "histogram";
  hasNoLeg?: true;
}

export const LEDGER_SERIES = {
  dispatches_total: {
    help: "Dispatches that have ended.",
    label: "outcome",
    always: OUTCOMES.filter((outcome) => outcome !== "open"),
    hasNoLeg: true,
  },
  open_dispatches: { help: "Dispatches that have not ended.", type: "gauge", always: [""], hasNoLeg: true },
  attempts_total: { help: "Attempts, by how they settled.", label: "settlement", always: SETTLEMENTS },
  stops_total: { help: "Why dispatches ended without success, by their last leg.", label: "stop" },
  tokens_total: { help: "Tokens that were reported.", label: "kind" },
  spend_usd_total: { help: "Known spend. It is a lower bound where legwork_uncosted_attempts_total grows." },
  uncosted_attempts_total: { help: "Attempts whose cost is not wholly known.", always: [""] },
  answer_seconds: { help: "How long successful attempts took.", type: "histogram", label: "le", always: BUCKETS },
  first_token_seconds: { help: "Their time to the first token.", type: "histogram", label: "le", always: BUCKETS },
} satisfies Record<string, Series>;

type Metric = keyof typeof LEDGER_SERIES;
type Count = (metric: Metric, leg: string, label: string, amount?: number | string | null) => void;

function countDispatch({ outcome, stop, attempts }: Facts, legOf: (attempt?: AttemptFacts) => string, count: Count) {
  if (outcome === "open") count("open_dispatches", "", "");
  else count("dispatches_total", "", outcome);
  if (stop) count("stops_total", legOf(attempts.find(({ ordinal }) => ordinal === attempts.length - 1)), stop);

  for (const attempt of attempts) {
    const { settlement, billing, latencyMs } = attempt;
    const leg = legOf(attempt);
    count("attempts_total", leg, settlement);
    count("tokens_total", leg, "input", attempt.inputTokens);
    count("tokens_total", leg, "cache_read", attempt.cacheReadTokens);
    count("tokens_total", leg, "cache_write", attempt.cacheWriteTokens);
    count("tokens_total", leg, "output", attempt.outputTokens);
    count("spend_usd_total", leg, "", attempt.knownUsd);
    if (billing === "unpriced" || billing === "unreported") count("uncosted_attempts_total", leg, "");
    if (settlement !== "ok") continue;
    countTime("answer_seconds", leg, latencyMs, count);
    countTime("first_token_seconds", leg, attempt.firstTokenMs, count);
  }
}

/** A time is counted only in the narrowest bucket that holds it. A scrape adds the buckets up. */
function countTime(metric: Metric, leg: string, ms: number | null, count: Count): void {
  if (ms === null) return;
  count(metric, leg, "sum", ms / 1000);
  count(metric, leg, BUCKETS[BOUNDS_S.findIndex((bound) => ms <= bound * 1000)] as string);
}

/** A sum of counts and of decimals. Only the decimals pay for exact arithmetic. */
class Sum {
  private plain = 0;
  private exact = new Big(0);

  add(amount: number | string, sign: number): void {
    if (typeof amount === "number") this.plain += sign * amount;
    else this.exact = sign > 0 ? this.exact.plus(amount) : this.exact.minus(amount);
  }

  toString(): string {
    return this.exact.plus(this.plain.toFixed(6)).toFixed();
  }
}

/** What some changes add to each series. The caller holds the lock on the project's rollups. */
async function amountsOf(tx: Database, projectId: number, changes: readonly Change[]): Promise<SQL> {
  const withLeg = and(eq(counters.projectId, projectId), ne(counters.leg, ""));
  const legs = new Set(
    (await tx.selectDistinct({ leg: counters.leg }).from(counters).where(withLeg)).map(({ leg }) => leg),
  );
  function legOf(attempt?: AttemptFacts): string {
    const leg = legKey({ provider: attempt?.provider ?? null, model: attempt?.legModel ?? null });
    if (legs.size < MOST_LEGS) legs.add(leg);
    return legs.has(leg) ? leg : OTHER_LEGS;
  }

  const sums = new Map<string, { metric: Metric; leg: string; label: string; held: Sum; retired: Sum }>();
  await mapInTurns(changes, ({ facts, sign, upkeep }) =>
    countDispatch(facts, legOf, (metric, leg, label, amount = 1) => {
      if (amount === null) return;
      const key = metric + leg + label;
      const sum = sums.get(key) ?? { metric, leg, label, held: new Sum(), retired: new Sum() };
      sums.set(key, sum);
      sum.held.add(amount, sign);
      if (upkeep) sum.retired.add(amount, -sign);
    }),
  );

  const rows = [...sums.values()].map((sum) => ({ ...sum, held: String(sum.held), retired: String(sum.retired) }));
  const { metric, leg, label, held, retired } = counters;
  return unnest({ metric, leg, label, held, retired }, rows);
}

export async function addToCounters(tx: Database, projectId: number, changes: readonly Change[]): Promise<void> {
  if (changes.length === 0) return;
  await tx.execute(sql`
    insert into counters (project_id, metric, leg, label, held, retired)
    select ${projectId}::int, * from ${await amountsOf(tx, projectId, changes)}
    on conflict (project_id, metric, leg, label)
    do update set held = counters.held + excluded.held, retired = counters.retired + excluded.retired`);
}

/**
 * Raises what is shown to the totals, less the dispatches that spans or lines may still be adding to. Such a one often
 * reads as failed until its retry's span comes, and a counter could not take that back.
 */
export async function raiseShown(tx: Database, projectId: number): Promise<void> {
  const [recent] = await tx.execute<{ facts: string }>(sql`
    select ${STORED_FACTS} as facts from dispatches where project_id = ${projectId} and group_key is not null
      and started_at > now() - interval '1 hour' and received_at > now() - interval '2 minutes'`);
  const unsettled = decodeFacts(String(recent?.facts)).map((facts) => ({ facts, sign: 1, upkeep: false }));
  await tx.execute(sql`
    with settled as (
      select metric, leg, label, counters.held + counters.retired - coalesce(given.held, 0) as total
      from counters left join ${await amountsOf(tx, projectId, unsettled)} using (metric, leg, label)
      where project_id = ${projectId})
    update counters set shown = total from settled
    where project_id = ${projectId} and (counters.metric, counters.leg, counters.label) = (settled.metric, settled.leg, settled.label)
      and shown < total`);
}
