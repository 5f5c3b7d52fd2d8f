import { z } from "zod";
import { pageSize, readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { decodeCursor, encodeCursor } from "@/lib/queries/cursor";
import { eventReply, listEvents } from "@/lib/queries/events";
import { storable } from "@/lib/sources/text";
import type { EventPage } from "@/lib/wire/session";

export const GET = route({ access: "read" }, async (call) => {
  const kinds = call.query.has("event") ? call.query.getAll("event").map(storable) : undefined;
  call.query.delete("event");
  const { scope, options } = await readScope(call, { limit: pageSize, cursor: z.string().optional() });
  const after = decodeCursor(options.cursor);
  const { rows, next } = await listEvents(call.db, scope, { order: "newest", limit: options.limit, kinds, after });
  const page: EventPage = { rows: rows.map(eventReply), next_cursor: next && encodeCursor(next) };
  return Response.json(page);
});
