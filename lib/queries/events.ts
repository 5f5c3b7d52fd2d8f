import { and, asc, eq, or, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/lib/db/database";
import { dispatches, events } from "@/lib/db/schema";
import type { SessionEvent } from "@/lib/ledger/event";
import { formatInstant } from "@/lib/wire/instant";
import { matching, selectedDispatches, tagValue, withinRange } from "./conditions";
import type { Scope } from "./scope";

const PAGE_SIZE = 1000;

/** The events in a scope's time range that match its filter themselves, or share a session with a dispatch that does. */
export async function* eachEventPage(db: Database, scope: Scope): AsyncGenerator<SessionEvent[]> {
  const selected = and(eq(events.projectId, scope.projectId), ...withinRange(events.at, scope.filter), related(scope));
  let after: SQL | undefined;
  while (true) {
    const page = await db
      .select()
      .from(events)
      .where(and(selected, after))
      .orderBy(asc(events.at), asc(events.id))
      .limit(PAGE_SIZE);
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = sql`(${events.at}, ${events.id}) > (${formatInstant(last.at)}::timestamptz, ${last.id})`;
  }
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
