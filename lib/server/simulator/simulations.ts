import { and, eq } from "drizzle-orm";
import { checkedPolicy } from "@/lib/analysis/simulator/policies";
import { LegworkError } from "@/lib/base/errors";
import { DAY_MS } from "@/lib/base/units";
import type { SearchReply, SearchRequest } from "@/lib/contract/schemas/search";
import type { SimulateReply, SimulateRequest, WhatIfReply, WhatIfRequest } from "@/lib/contract/schemas/simulate";
import { shown } from "@/lib/contract/schemas/validate";
import type { Database } from "@/lib/server/db/database";
import { dispatches } from "@/lib/server/db/schema";
import { selectedDispatches } from "@/lib/server/filter/conditions";
import { parseFilter, type Scope } from "@/lib/server/filter/filter";
import { findDispatch } from "@/lib/server/reads/dispatches";
import { scopeOf } from "@/lib/server/reads/scope";
import { type Extent, extentOf, REPLAY_LIMIT, type Size } from "./extent";
import { pagesOf } from "./pages";
import type { Ask } from "./process";
import type { Simulator } from "./simulator";

export interface Asker {
  simulator: Simulator;
  db: Database;
  project: string;
  signal?: AbortSignal;
  limit?: Size;
}

export async function simulatePolicy(
  caller: Asker,
  { filter = {}, policy, seed, snapshot, rate_limits }: SimulateRequest,
): Promise<SimulateReply> {
  checkedPolicy(policy);
  const scope = await scopeOf(caller.db, caller.project, parseFilter(filter));
  return onWindow(caller, { scope, snapshot }, (ask, key) => ask("simulate", { key, policy, seed, rate_limits }));
}

export async function searchPolicies(
  caller: Asker,
  { filter = {}, snapshot, ...request }: SearchRequest,
): Promise<SearchReply> {
  const scope = await scopeOf(caller.db, caller.project, parseFilter(filter));
  return onWindow(caller, { scope, snapshot }, (ask, key) => ask("search", { key, ...request }));
}

export async function simulateDispatch(
  caller: Asker,
  { id, filter, policy, seed, rate_limits }: WhatIfRequest,
): Promise<WhatIfReply> {
  checkedPolicy(policy);
  const { db, project } = caller;
  const asked = await scopeOf(db, project, parseFilter(filter ?? {}));
  const missing = new LegworkError(
    "not_found",
    `This project has no dispatch ${shown(id)}; GET /api/v1/dispatches lists them.`,
  );
  const dispatch = await findDispatch(db, asked.projectId, id);
  if (!dispatch) throw missing;

  const isHeld = filter && (await db.$count(dispatches, and(selectedDispatches(asked), eq(dispatches.id, id)))) > 0;
  const from = Math.floor(dispatch.startedAt / DAY_MS) * DAY_MS;
  const scope = isHeld ? asked : { ...asked, filter: { ...parseFilter({}), from, to: from + DAY_MS } };
  const reply = await onWindow(caller, { scope, neededId: id }, (ask, key) =>
    ask("whatIf", { key, id, policy, seed, rate_limits }),
  );
  if (!reply) throw missing;
  return reply;
}

/**
 * Asks about the scope's window as it now is. With a snapshot's name, it is the window as it was when that name was
 * first used, for as long as the simulator holds that.
 */
function onWindow<Reply>(
  { simulator, db, project, signal, limit = REPLAY_LIMIT }: Asker,
  { scope, snapshot: name, neededId }: { scope: Scope; snapshot?: string; neededId?: string },
  work: (ask: Ask, key: string) => Promise<Reply>,
): Promise<Reply> {
  async function answer(ask: Ask): Promise<Reply> {
    const readAt = new Date().toISOString();
    const extent = await extentOf(db, scope, limit, neededId);
    const id = JSON.stringify([scope, name ?? null]);
    const earlier = simulator.snapshots.get(id);
    const isHeld = earlier && (await ask("holds", earlier.key));
    if (!isHeld) await load(db, ask, extent);
    if (name === undefined) return work(ask, extent.key);

    const reading = isHeld ? earlier : { key: extent.key, readAt };
    simulator.snapshots.set(id, reading);
    const snapshot = { read_at: reading.readAt, is_current: reading.key === extent.key };
    return { ...(await work(ask, reading.key)), snapshot };
  }
  return simulator.inTurn(project, answer, signal);
}

/** Loads and fits a window, unless the simulator still holds it. */
async function load(db: Database, ask: Ask, extent: Extent): Promise<void> {
  const { key, pricing, sample } = extent;
  if (await ask("holds", key)) return;
  await ask("startLoading");
  const pages = pagesOf(db, extent);
  // The database reads the next page while the simulator parses this one.
  for (let page = await pages.next(); !page.done; ) {
    [page] = await Promise.all([pages.next(), ask("addPage", { text: page.value, total: extent.size })]);
  }
  await ask("fit", { key, pricing, sample });
}
