import { and, asc, desc, eq, or, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches, events } from "@/lib/db/schema";
import type { SessionEvent } from "@/lib/ledger/event";
import { formatInstant } from "@/lib/wire/instant";
import type { EventReply } from "@/lib/wire/session";
import { matching, selectedDispatches, tagValue, withinRange } from "./conditions";
import type { Position } from "./cursor";
import type { Scope } from "./scope";

export interface EventRequest {
  order: "newest" | "oldest";
  limit: number;
  /** Left out, events of every kind. */
  kinds?: readonly string[] | undefined;
  after?: Position | undefined;
}

const SCAN_PAGE_SIZE = 1000;

/** The events in a scope's time range that match its filter themselves, or share a session with a dispatch that does. */
export function selectedEvents(scope: Scope, kinds?: readonly string[]): SQL | undefined {
  const inProject = eq(events.projectId, scope.projectId);
  return and(inProject, ...withinRange(events.at, scope.filter), matching(events.event, kinds), related(scope));
}

export async function listEvents(
  db: Database,
  scope: Scope,
  { order, limit, kinds, after }: EventRequest,
): Promise<{ rows: SessionEvent[]; next: Position | null }> {
  const [direction, past] = order === "oldest" ? [asc, sql`>`] : [desc, sql`<`];
  const beyond =
    after && sql`(${events.at}, ${events.id}) ${past} (${formatInstant(after.at)}::timestamptz, ${after.id})`;
  const found = await db
    .select()
    .from(events)
    .where(and(selectedEvents(scope, kinds), beyond))
    .orderBy(direction(events.at), direction(events.id))
    .limit(limit + 1);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { rows: found.slice(0, limit), next: last ? { at: last.at, id: last.id } : null };
}

export async function* eachEventPage(db: Database, scope: Scope): AsyncGenerator<SessionEvent[]> {
  let after: Position | undefined;
  do {
    const page = await listEvents(db, scope, { order: "oldest", limit: SCAN_PAGE_SIZE, after });
    if (page.rows.length > 0) yield page.rows;
    after = page.next ?? undefined;
  } while (after);
}

export function eventReply({
  id,
  event,
  sessionId,
  runtime,
  at,
  timeBasis,
  message,
  fields,
}: SessionEvent): EventReply {
  return { id, event, session_id: sessionId, runtime, at: formatInstant(at), time_basis: timeBasis, message, fields };
}

function related(scope: Scope): SQL | undefined {
  const { session, runtime, ...onlyOfDispatches } = scope.filter.dispatch;
  const inSelectedSession = sql`exists (
    select from ${dispatches} where ${dispatches.sessionId} = ${events.sessionId} and ${selectedDispatches(scope)})`;
  if (Object.keys({ ...onlyOfDispatches, ...scope.filter.attempt }).length > 0) return inSelectedSession;

  const ownFields = and(
    matching(events.sessionId, session),
    matching(events.runtime, runtime),
    ...scope.filter.tags.map(([key, values]) => matching(tagValue(events.tags, key), values)),
  );
  return ownFields && or(ownFields, inSelectedSession);
}
