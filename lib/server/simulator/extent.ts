import { createHash } from "node:crypto";
import { and, between, count, eq, max, min, type SQL, sql } from "drizzle-orm";
import type { Sample } from "@/lib/analysis/simulator/window";
import type { Pricing } from "@/lib/core/pricing/price-book";
import { type Database, readTogether } from "@/lib/server/db/database";
import { dispatches, rates } from "@/lib/server/db/schema";
import { selectedDispatches } from "@/lib/server/filter/conditions";
import type { Scope } from "@/lib/server/filter/filter";
import { identityOf, pricingOf } from "@/lib/server/prices/store";

export interface Size {
  dispatches: number;
  attempts: number;
}

/** The most that is replayed. A larger window is sampled. */
export const REPLAY_LIMIT: Size = { dispatches: 100_000, attempts: 400_000 };

/** Dispatches outside the filter, up to this long before and after it, are evidence of each leg's health. */
const MARGIN_MS = 3_600_000;
/** Of those, half as many are loaded as may be replayed. */
const EVIDENCE_SHARE = 0.5;
/** A sample's size is left to chance, so it aims a little under its limit. */
const AIM = 0.98;

/** Which rows a simulation reads. */
export interface Extent {
  /** Changes whenever those rows or the project's prices do. */
  key: string;
  /** Null if the filter selects nothing. */
  rows: SQL | null;
  /** About how many rows those are. */
  size: number;
  selected: SQL;
  sample: Sample | null;
  pricing: Pricing;
}

/** `neededId` is a dispatch that a sample must not leave out. */
export function extentOf(db: Database, scope: Scope, limit: Size, neededId?: string): Promise<Extent> {
  return readTogether(db, async (tx) => {
    const { projectId } = scope;
    const selected = sql`coalesce(${selectedDispatches(scope)}, false)`;
    const size = { dispatches: count(), attempts: sql`coalesce(sum(${dispatches.attemptCount}), 0)`.mapWith(Number) };
    const [chosen] = await tx
      .select({ ...size, first: min(dispatches.startedAt), last: max(dispatches.startedAt) })
      .from(dispatches)
      .where(selectedDispatches(scope));
    if (chosen?.first == null || chosen.last === null)
      return { key: "", rows: null, size: 0, selected, sample: null, pricing: { prices: [] } };

    const [fromMs, toMs] = [Math.max(0, chosen.first - MARGIN_MS), chosen.last + MARGIN_MS];
    const around = and(eq(dispatches.projectId, projectId), between(dispatches.startedAt, fromMs, toMs));
    const contents = sql<string>`sum(hashtextextended(${dispatches.id} || ${dispatches.digest}, 0))::text`;
    const [all = chosen] = await tx
      .select({ ...size, contents })
      .from(dispatches)
      .where(around);
    // Repricing from a newer catalogue changes no dispatch and no price, but it does bring new rates.
    const ratesUsed = await tx.$count(rates, eq(rates.projectId, projectId));
    const pricing = await pricingOf(tx, projectId);

    const others = { dispatches: all.dispatches - chosen.dispatches, attempts: all.attempts - chosen.attempts };
    const [share, othersShare] = [shareWithin(limit, chosen), shareWithin(limit, others, EVIDENCE_SHARE)];
    const needed = share < 1 ? neededId : undefined;
    const drawn = sql`case when ${selected} then ${isDrawn(share)} else ${isDrawn(othersShare)} end`;
    const sampled = needed === undefined ? drawn : sql`(${drawn} or ${dispatches.id} = ${needed})`;
    const identity = JSON.stringify([scope, limit, needed, chosen, all, ratesUsed, identityOf(pricing)]);
    return {
      key: createHash("sha256").update(identity).digest("hex"),
      rows: and(around, share < 1 || othersShare < 1 ? sampled : undefined) ?? null,
      size: Math.round(chosen.dispatches * share + others.dispatches * othersShare),
      selected,
      sample: share < 1 ? { total: chosen.dispatches, limit: Math.round((chosen.dispatches * share) / AIM) } : null,
      pricing,
    };
  });
}

function shareWithin(limit: Size, size: Size, part = 1): number {
  const share = part * Math.min(limit.dispatches / size.dispatches, limit.attempts / size.attempts);
  return share < 1 ? share * AIM : 1;
}

/** Sampling by a hash of the id gives the same sample every time. */
function isDrawn(share: number): SQL {
  const range = 2 ** 24;
  return sql`(hashtext(${dispatches.id}) & ${range - 1}::int) < ${Math.ceil(share * range)}::int`;
}
