import { type SQL, sql } from "drizzle-orm";
import { formatInstant } from "@/lib/base/units";
import { LIMIT_EVENTS, LIMIT_STOPS, type SessionOrder } from "@/lib/contract/names";
import type { SessionRow } from "@/lib/contract/schemas/session";
import { instantAt, isAnyOf } from "@/lib/server/db/bulk";
import { type Database, readByLookUps } from "@/lib/server/db/database";
import { dispatches, events } from "@/lib/server/db/schema";
import { dispatchCondition, matching, selectedDispatches } from "@/lib/server/filter/conditions";
import type { Scope } from "@/lib/server/filter/filter";
import { totalsFrom } from "@/lib/server/rollups/totals";
import { type RowsOf, readSummaries } from "@/lib/server/summaries/read";
import { SESSIONS } from "@/lib/server/summaries/values";
import { selectedEvents } from "./events";
import { type Page, type PageRequest, type Position, pageOf, rankAt } from "./keyset";
import { totalsBy } from "./totals";

type Outline = { id: string; runtime: string | null; first_at: string; last_at: string; limits: SessionRow["limits"] };

export function listSessions(db: Database, scope: Scope, request: SessionRequest): Promise<Page<SessionRow>> {
  const { order, limit } = request;
  async function read(tx: Database, found: Found[]) {
    const positions = found.map(({ id, last_at, rank }) => ({ id, at: Date.parse(last_at), rank }));
    return withFigures(
      tx,
      scope,
      pageOf(positions, limit, (position) => position),
    );
  }
  if (order === "newest") return readByLookUps(db, async (tx) => read(tx, await newest(tx, scope, request)));
  return readSummaries(db, scope, async (tx, rowsOf) =>
    read(tx, await ranked(tx, scope, rowsOf, RANKS[order], request)),
  );
}

/** Figures are worked out only for the sessions that are on the page. */
async function withFigures(db: Database, scope: Scope, page: Page<Position>): Promise<Page<SessionRow>> {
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

/** A runtime may report one limit both as an event and as a dispatch's stop, so the two counts are not added. */
function timesHit(kind: string): SQL {
  return sql`greatest(count(*) filter (where event = ${kind}), count(*) filter (where stop = ${kind}))`;
}

function outlinesOf(scope: Scope, ids: readonly string[]): SQL {
  const limits = LIMIT_EVENTS.map((kind) => sql`${kind}::text, nullif(${timesHit(kind)}, 0)`);
  return sql`
    select session_id as id, max(runtime) as runtime, min(at) as first_at, max(at) as last_at,
      jsonb_strip_nulls(jsonb_build_object(${sql.join(limits, sql`, `)})) as limits
    from ${activityIn(scope)} as activity
    where ${isAnyOf(sql`session_id`, ids)}
    group by session_id`;
}

interface SessionRequest extends PageRequest<SessionOrder> {
  /** Only those that hit a limit. */
  limited: boolean;
}

type Found = { id: string; last_at: string; rank: number | null };

interface Rank {
  /** Over a session's rows of the summary, and its limit events. */
  value: SQL;
  columns: string[];
}

const LIMITS_HIT = sql.raw(
  [
    "count(*) filter (where event = 'limit')",
    ...LIMIT_STOPS.map((kind) => `greatest(count(*) filter (where event = '${kind}'), sum(${kind}))`),
  ].join(" + "),
);

const RANKS: Record<Exclude<SessionOrder, "newest">, Rank> = {
  // An unknown cost ranks below a known zero.
  costliest: {
    value: sql`coalesce(nullif(sum(usd), 0), case when sum(uncosted) > 0 then -1 end)`,
    columns: ["usd", "uncosted"],
  },
  most_failed: { value: sql`sum(failed)`, columns: ["failed"] },
  most_dispatches: { value: sql`sum(dispatches)`, columns: ["dispatches"] },
  most_limits: { value: LIMITS_HIT, columns: [...LIMIT_STOPS] },
};

/** The walk starts with this many rows for each session that is wanted, and widens until the page is full. */
const STRETCH = { dispatchesEach: 50, limitsEach: 2, growth: 8 };

/** The selected dispatches and limit events that name a session, as one table. */
function activityIn(scope: Scope, limited = false): SQL {
  // The filter selects every event in the range whose session has a selected dispatch, so only the range is asked here.
  const inRange = { ...scope, filter: { ...scope.filter, dispatch: {}, tags: [], attempt: {} } };
  const wanted = limited
    ? sql`in (select session_id from ${events} where ${selectedEvents(inRange, LIMIT_EVENTS)}
        union all
        select session_id from ${dispatches} where ${selectedDispatches(scope)} and ${matching(dispatches.stop, LIMIT_STOPS)})`
    : sql`is not null`;
  return sql`(
    select session_id, runtime, started_at as at, stop, null::text as event
    from ${dispatches} where ${selectedDispatches(scope)} and session_id ${wanted}
    union all
    select session_id, runtime, at, null::text, event
    from ${events} where ${selectedEvents(scope, LIMIT_EVENTS)} and session_id is not null)`;
}

/** By rank, then by the time of the last activity, both falling, and then by id. */
async function ranked(
  db: Database,
  scope: Scope,
  rowsOf: RowsOf,
  rank: Rank,
  { limit, limited, after }: SessionRequest,
) {
  const columns = [...new Set([...rank.columns, ...(limited ? LIMIT_STOPS : [])])];
  const follows = after && sql`rank < ${rankAt(after)} or rank = ${rankAt(after)} and ${endsBefore(after)}`;
  return db.execute<Found>(sql`
    select * from (
      select session_id as id, ${instantAt(sql`max(last_ms)`)} as last_at, coalesce(${rank.value}, 0)::float8 as rank
      from (
        select *, null as event from ${await rowsOf(SESSIONS, ["session_id", "last_ms", ...columns])} as sessions
        union all
        select session_id, round(date_part('epoch', at) * 1000)::bigint, ${sql.raw(columns.map(() => "0").join(", "))}, event
        from ${events} where ${selectedEvents(scope, LIMIT_EVENTS)}
      ) as activity
      where session_id is not null group by session_id having ${limited ? sql`${LIMITS_HIT} > 0` : sql`true`}
    ) as sessions
    where ${follows ?? sql`true`}
    order by rank desc, last_at desc, id limit ${limit + 1}`);
}

/** Reads back in time from the cursor. A session that has a later row was on an earlier page. */
async function newest(db: Database, scope: Scope, { limit, limited, after }: SessionRequest): Promise<Found[]> {
  const upToCursor = after ? sql`at <= ${instant(after.at)}` : sql`true`;
  const isNew =
    after &&
    sql`${endsBefore(after)} and (
      select true from ${activityIn(scope)} as later
      where later.session_id = sessions.id and later.at > ${instant(after.at)} limit 1) is null`;

  const each = limited ? STRETCH.limitsEach : STRETCH.dispatchesEach;
  for (let stretch = each * (limit + 1); ; stretch *= STRETCH.growth) {
    const [edge] = await db.execute<{ at: string }>(sql`
      select at from ${milestones(scope, limited)} as milestones
      where ${upToCursor} order by at desc offset ${stretch} limit 1`);
    const found = await db.execute<Found>(sql`
      select *, null as rank from (
        select session_id as id, max(at) as last_at from ${activityIn(scope, limited)} as activity
        where ${upToCursor} and ${edge ? sql`at >= ${instant(Date.parse(edge.at))}` : sql`true`}
        group by session_id order by 2 desc, 1 offset 0
      ) as sessions
      where ${isNew ?? sql`true`}
      order by last_at desc, id limit ${limit + 1}`);
    if (!edge || found.length > limit) return found;
  }
}

/** Times to measure a stretch by. They decide only how much is read at once, so the costly conditions are left out. */
function milestones(scope: Scope, limited: boolean): SQL {
  return limited
    ? sql`(select at from ${events} where project_id = ${scope.projectId} and ${matching(events.event, LIMIT_EVENTS)})`
    : sql`(select started_at as at from ${dispatches} where ${dispatchCondition(scope)} and session_id is not null)`;
}

function endsBefore({ at, id }: Position): SQL {
  return sql`(last_at < ${instant(at)} or last_at = ${instant(at)} and id > ${id})`;
}

function instant(ms: number): SQL {
  return sql`${formatInstant(ms)}::timestamptz`;
}
