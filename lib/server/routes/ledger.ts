import { z } from "zod";
import { DISPATCH_ORDERS, SESSION_ORDERS } from "@/lib/contract/names";
import { dispatchPageSchema, dispatchSchema } from "@/lib/contract/schemas/dispatch";
import { flag, wholeBetween } from "@/lib/contract/schemas/fields";
import { eventPageSchema, sessionPageSchema, sessionSchema } from "@/lib/contract/schemas/session";
import { rowsOf, text, whole } from "@/lib/contract/schemas/values";
import { storable } from "@/lib/core/ledger/secrets";
import { projectIdOf } from "@/lib/server/db/projects";
import { notFound } from "@/lib/server/http/problem";
import { route } from "@/lib/server/http/route";
import { download } from "@/lib/server/http/stream";
import { dispatchReply } from "@/lib/server/reads/dispatch-reply";
import { findDispatch, listDispatches } from "@/lib/server/reads/dispatches";
import { eventReply, listEvents } from "@/lib/server/reads/events";
import { exportCsv, exportNdjson } from "@/lib/server/reads/export";
import { decodeCursor, encodeCursor } from "@/lib/server/reads/keyset";
import { findSession } from "@/lib/server/reads/session";
import { listSessions } from "@/lib/server/reads/sessions";
import { tagKeys } from "@/lib/server/reads/tags";
import { from_rows, idOption } from "./options";

const limit = wholeBetween(1, 1000).default(100).describe("The most rows in a page.");
const cursor = z.string().optional().describe("The previous page's `next_cursor`.");

export const getDispatches = route({
  method: "GET",
  path: "/api/v1/dispatches",
  access: "read",
  summary: "A page of dispatches with their attempts",
  description: "Paged by key, so new data moves no row between pages.",
  filter: true,
  options: {
    limit,
    order: z.enum(DISPATCH_ORDERS).default("newest").describe("A dispatch whose value is unknown comes last."),
    cursor,
  },
  reply: dispatchPageSchema,
  async handle({ db, scope, options }) {
    const { rows, next } = await listDispatches(db, scope, { ...options, after: decodeCursor(options.cursor) });
    return { rows: rows.map(dispatchReply), next_cursor: next && encodeCursor(next) };
  },
});

export const getDispatch = route({
  method: "GET",
  path: "/api/v1/dispatches/{id}",
  access: "read",
  summary: "One dispatch, with each attempt's cost",
  description: "A receipt's own id works here.",
  options: idOption,
  reply: dispatchSchema,
  errors: { 404: "The project has no such dispatch." },
  async handle({ db, project, id }) {
    const dispatch = await findDispatch(db, await projectIdOf(db, project), id);
    if (!dispatch) throw notFound(project, "dispatch", id);
    return dispatchReply(dispatch);
  },
});

export const getSessions = route({
  method: "GET",
  path: "/api/v1/sessions",
  access: "read",
  summary: "A page of sessions, with totals and the limits that each hit",
  description: "Paged by key. A session that gains a row meanwhile moves up the list, so paging on can miss it.",
  filter: true,
  options: {
    order: z.enum(SESSION_ORDERS).default("newest"),
    limit,
    cursor,
    limited: flag.default(false).describe("Only the sessions that hit a limit."),
    from_rows,
  },
  reply: sessionPageSchema,
  async handle({ db, scope, options }) {
    const { rows, next } = await listSessions(db, scope, { ...options, after: decodeCursor(options.cursor) });
    return { rows, next_cursor: next && encodeCursor(next) };
  },
});

export const getSession = route({
  method: "GET",
  path: "/api/v1/sessions/{id}",
  access: "read",
  summary: "One session: its dispatches with running totals, its events and its ceiling",
  options: idOption,
  reply: sessionSchema,
  errors: { 404: "The project has no such session." },
  async handle({ db, project, id }) {
    const session = await findSession(db, await projectIdOf(db, project), id);
    if (!session) throw notFound(project, "session", id);
    return session;
  },
});

export const getEvents = route({
  method: "GET",
  path: "/api/v1/events",
  access: "read",
  summary: "A page of events, newest first",
  description: "Those in the time range that match the filter, or share a session with a dispatch that does.",
  filter: true,
  options: {
    event: z.array(z.string().transform(storable)).optional().describe("Only these kinds of event."),
    limit,
    cursor,
  },
  reply: eventPageSchema,
  async handle({ db, scope, options: { event: kinds, limit, cursor } }) {
    const { rows, next } = await listEvents(db, scope, { order: "newest", limit, kinds, after: decodeCursor(cursor) });
    return { rows: rows.map(eventReply), next_cursor: next && encodeCursor(next) };
  },
});

export const getTags = route({
  method: "GET",
  path: "/api/v1/tags",
  access: "read",
  summary: "The tag keys in use, the most used first",
  filter: true,
  options: { from_rows },
  reply: rowsOf(z.object({ key: text, dispatches: whole })),
  handle: async ({ db, scope }) => ({ rows: await tagKeys(db, scope) }),
});

export const exportLedger = route({
  method: "GET",
  path: "/api/v1/export",
  access: "read",
  summary: "Everything that the filter selects, as a stream",
  filter: true,
  options: {
    format: z.enum(["ndjson", "csv"]).default("ndjson"),
    order: z.enum(DISPATCH_ORDERS).default("oldest").describe("The order of the dispatches."),
    all_attempts: flag
      .default(false)
      .describe("In CSV, every attempt of a selected dispatch, and not only those that match."),
  },
  replyMedia: {
    "application/x-ndjson": "A `Receipt` or an `Event` on each line. Legwork's own costs are in `priced_usd`.",
    "text/csv": "A header, and a row for each matching attempt.",
  },
  handle: ({ db, scope, options: { format, order, all_attempts } }) =>
    format === "csv"
      ? download(exportCsv(db, scope, order, all_attempts), "text/csv; charset=utf-8", "legwork.csv")
      : download(exportNdjson(db, scope, order), "application/x-ndjson", "legwork.ndjson"),
});
