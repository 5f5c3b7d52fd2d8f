import { getEvents } from "@/lib/http/operations/ledger";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { decodeCursor, encodeCursor } from "@/lib/queries/cursor";
import { eventReply, listEvents } from "@/lib/queries/events";
import type { EventPage } from "@/lib/wire/session";

export const GET = route(getEvents, async (call) => {
  const { scope, options } = await readScope(call, getEvents);
  const { event: kinds, limit } = options;
  const after = decodeCursor(options.cursor);
  const { rows, next } = await listEvents(call.db, scope, { order: "newest", limit, kinds, after });
  const page: EventPage = { rows: rows.map(eventReply), next_cursor: next && encodeCursor(next) };
  return Response.json(page);
});
