import { type SQL, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches, events } from "@/lib/db/schema";
import { formatInstant } from "@/lib/wire/instant";
import { LIMIT_EVENTS, type SessionOrder, type SessionPage, type SessionRow } from "@/lib/wire/session";
import { selectedDispatches } from "./conditions";
import { overAttempts } from "./dispatch-order";
import { selectedEvents } from "./events";
import type { Scope } from "./scope";
import { totalsBy } from "./totals";
import { totalsFrom } from "./totals-from";

export interface SessionRequest {
  order: SessionOrder;
  limit: number;
  /** How many sessions earlier pages held. */
  offset: number;
  /** Only those that hit a limit. */
  limited: boolean;
}

type Found = { id: string; runtime: string | null; first_at: string; last_at: string; limits: SessionRow["limits"] };

const RANKS: Record<SessionOrder, SQL> = {
  newest: sql`max(at)`,
  costliest: sql`sum(known_usd)`,
  most_failed: sql`count(*) filter (where outcome = 'failed')`,
  most_dispatches: sql`count(outcome)`,
  most_limits: sql`count(event)`,
};

export async function listSessions(db: Database, scope: Scope, request: SessionRequest): Promise<SessionPage> {
  const found = await db.execute<Found>(pageOfSessions(scope, request));
  const page = found.slice(0, request.limit);

  const dispatch = { ...scope.filter.dispatch, session: page.map(({ id }) => id) };
  const narrowed = { ...scope, filter: { ...scope.filter, dispatch } };
  const groups = await totalsBy(db, narrowed, { of: "dispatch", values: [dispatches.sessionId] });
  const totalsById = new Map(groups.map(({ key, totals }) => [key[0], totals]));
  return {
    rows: page.map((session) => ({
      ...session,
      first_at: formatInstant(Date.parse(session.first_at)),
      last_at: formatInstant(Date.parse(session.last_at)),
      ...(totalsById.get(session.id) ?? totalsFrom([])),
    })),
    next_cursor: found.length > request.limit ? String(request.offset + request.limit) : null,
  };
}

function pageOfSessions(scope: Scope, { order, limit, offset, limited }: SessionRequest): SQL {
  const knownUsd = order === "costliest" ? overAttempts(sql`sum(known_usd)`) : sql`null::numeric`;
  const limits = LIMIT_EVENTS.map((kind) => sql`${kind}::text, nullif(count(*) filter (where event = ${kind}), 0)`);
  return sql`
    select session_id as id, max(runtime) as runtime, min(at) as first_at, max(at) as last_at,
      jsonb_strip_nulls(jsonb_build_object(${sql.join(limits, sql`, `)})) as limits
    from (
      select session_id, runtime, started_at as at, outcome, ${knownUsd} as known_usd, null as event
      from ${dispatches} where ${selectedDispatches(scope)}
      union all
      select session_id, runtime, at, null, null, event
      from ${events} where ${selectedEvents(scope, LIMIT_EVENTS)}
    ) as activity
    where session_id is not null
    group by session_id
    having count(event) >= ${limited ? 1 : 0}
    order by ${RANKS[order]} desc nulls last, max(at) desc, session_id
    limit ${limit + 1} offset ${offset}`;
}
