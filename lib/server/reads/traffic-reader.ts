import { sum } from "d3-array";
import type { Traffic } from "@/lib/analysis/findings/traffic";
import { LegworkError } from "@/lib/base/errors";
import { isAnyOf, slices } from "@/lib/server/db/bulk";
import type { Database } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import { selectedDispatches } from "@/lib/server/filter/conditions";
import type { Scope } from "@/lib/server/filter/filter";
import { dispatchesWithIds, type PricedDispatch } from "./dispatches";

/** The most that are held in memory for one search for findings. */
const MOST_ATTEMPTS = 200_000;

/** Reads each dispatch once, however many rules ask for it. */
export class TrafficReader {
  leftOutMs: number | undefined;
  private readonly read = new Map<string, PricedDispatch>();
  private readonly selected = new Set<string>();
  private attempts = 0;

  constructor(
    readonly db: Database,
    readonly scope: Scope,
    /** The scope without what selects by result. */
    readonly wider: Scope,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Notes that a dispatch which began at this time was left unread. */
  leftOut(atMs: number): void {
    this.leftOutMs = Math.max(atMs, this.leftOutMs ?? atMs);
  }

  stopIfGivenUp(): void {
    if (this.signal?.aborted) throw new LegworkError("unavailable", "The search for findings was cancelled.");
  }

  /** Takes ids from the wider scope. */
  async load(given: readonly string[]): Promise<Traffic> {
    const ids = [...new Set(given)];
    // What earlier rules read is kept only while there is room to spare.
    if (this.attempts > MOST_ATTEMPTS / 2) {
      this.read.clear();
      this.attempts = 0;
    }
    // Each slice is a transaction of its own, so others get the embedded database's one connection in between.
    for (const slice of slices(
      ids.filter((id) => !this.read.has(id)),
      () => 4,
    )) {
      this.stopIfGivenUp();
      const page = await dispatchesWithIds(this.db, this.scope.projectId, slice);
      if (this.attempts > MOST_ATTEMPTS) for (const { startedAt } of page.splice(0)) this.leftOut(startedAt);
      for (const dispatch of page) this.read.set(dispatch.id, dispatch);
      this.attempts += sum(page, ({ attempts }) => attempts.length);
      for (const id of await this.selectedAmong(slice)) this.selected.add(id);
    }
    const unfiltered = ids.flatMap((id) => this.read.get(id) ?? []);
    return { dispatches: unfiltered.filter(({ id }) => this.selected.has(id)), unfiltered };
  }

  async selectedAmong(ids: string[]): Promise<string[]> {
    if (this.scope.filter === this.wider.filter) return ids;
    const where = selectedDispatches({ ...this.scope, only: isAnyOf(dispatches.id, ids) });
    return (await this.db.select({ id: dispatches.id }).from(dispatches).where(where)).map(({ id }) => id);
  }
}
