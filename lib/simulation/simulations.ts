import { and, eq } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches } from "@/lib/db/schema";
import { LegworkError } from "@/lib/errors";
import { selectedDispatches } from "@/lib/queries/conditions";
import { findDispatch } from "@/lib/queries/dispatches";
import { parseFilter } from "@/lib/queries/filter";
import { type Scope, scopeOf } from "@/lib/queries/scope";
import { checkedPolicy } from "@/lib/simulate/policies";
import { shown } from "@/lib/sources/validate";
import type {
  SearchReply,
  SearchRequest,
  SimulateReply,
  SimulateRequest,
  WhatIfReply,
  WhatIfRequest,
} from "@/lib/wire/simulate";
import { extentOf, REPLAY_LIMIT, type Size } from "./extent";
import { pagesOf } from "./pages";
import { type Ask, simulatorProcess } from "./process";

export interface Caller {
  db: Database;
  project: string;
  signal?: AbortSignal;
  limit?: Size;
}

const DAY_MS = 86_400_000;

export async function simulatePolicy(
  caller: Caller,
  { filter = {}, policy, seed }: SimulateRequest,
): Promise<SimulateReply> {
  checkedPolicy(policy);
  const scope = await scopeOf(caller.db, caller.project, parseFilter(filter));
  return onWindow(caller, scope, (ask, key) => ask("simulate", { key, policy, seed }));
}

export async function searchPolicies(caller: Caller, { filter = {}, ...request }: SearchRequest): Promise<SearchReply> {
  const scope = await scopeOf(caller.db, caller.project, parseFilter(filter));
  return onWindow(caller, scope, (ask, key) => ask("search", { key, ...request }));
}

export async function simulateDispatch(
  caller: Caller,
  { id, filter, policy, seed }: WhatIfRequest,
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
  const reply = await onWindow(caller, scope, (ask, key) => ask("whatIf", { key, id, policy, seed }), id);
  if (!reply) throw missing;
  return reply;
}

/** Loads and fits the scope's window, unless the simulator still holds it, and then asks about it. */
function onWindow<Reply>(
  { db, signal, limit = REPLAY_LIMIT }: Caller,
  scope: Scope,
  work: (ask: Ask, key: string) => Promise<Reply>,
  neededId?: string,
): Promise<Reply> {
  return simulatorProcess().inTurn(async (ask) => {
    const extent = await extentOf(db, scope, limit, neededId);
    const { key, prices, sample } = extent;
    if (!(await ask("holds", key))) {
      await ask("startLoading");
      for await (const page of pagesOf(db, extent)) await ask("addPage", page);
      await ask("fit", { key, prices, sample });
    }
    return work(ask, key);
  }, signal);
}
