import { type SQL, sql } from "drizzle-orm";
import { isAnyOf } from "@/lib/db/bulk";
import type { Database } from "@/lib/db/database";
import { dispatches } from "@/lib/db/schema";
import { formatInstant } from "@/lib/wire/instant";
import { LIMIT_EVENTS, type SessionRow } from "@/lib/wire/session";
import { readByLookUps } from "./by-look-ups";
import type { Page } from "./keyset";
import type { Scope } from "./scope";
import { activityIn, type SessionRequest, sessionsInOrder } from "./session-order";
import { totalsBy } from "./totals";
import { totalsFrom } from "./totals-from";

type Outline = { id: string; runtime: string | null; first_at: string; last_at: string; limits: SessionRow["limits"] };

export function listSessions(db: Database, scope: Scope, request: SessionRequest): Promise<Page<SessionRow>> {
  return readByLookUps(db, (tx) => pageOfSessions(tx, scope, request));
}

/** First finds which sessions are on the page, and only then works out their figures. */
async function pageOfSessions(db: Database, scope: Scope, request: SessionRequest): Promise<Page<SessionRow>> {
  const page = await sessionsInOrder(db, scope, request);
  const ids = page.rows.map(({ id }) => id);
  if (ids.length === 0) return { rows: [], next: null };

  const narrowed = { ...scope, filter: { ...scope.filter, dispatch: { ...scope.filter.dispatch, session: ids } } };
  const groups = await totalsBy(db, narrowed, { of: "dispatch", values: [dispatches.sessionId] });
  const totalsById = new Map(groups.map(({ key, totals }) => [key[0], totals]));
  const outlines = await db.execute<Outline>(outlinesOf(scope, ids));
  const rows = outlines.map((outline) => ({
    ...outline,
    first_at: formatInstant(Date.parse(outline.first_at)),
    last_at: formatInstant(Date.parse(outline.last_at)),
    ...(totalsById.get(outline.id) ?? totalsFrom([])),
  }));
  return { rows: rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)), next: page.next };
}

function outlinesOf(scope: Scope, ids: readonly string[]): SQL {
  const limits = LIMIT_EVENTS.map((kind) => sql`${kind}::text, nullif(count(*) filter (where event = ${kind}), 0)`);
  return sql`
    select session_id as id, max(runtime) as runtime, min(at) as first_at, max(at) as last_at,
      jsonb_strip_nulls(jsonb_build_object(${sql.join(limits, sql`, `)})) as limits
    from ${activityIn(scope)} as activity
    where ${isAnyOf(sql`session_id`, ids)}
    group by session_id`;
}
