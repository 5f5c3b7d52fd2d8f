import { z } from "zod";
import { ATTEMPT_DIMENSIONS, DISPATCH_DIMENSIONS } from "@/lib/contract/filter";
import { count, flag, name, optional, wholeBetween } from "@/lib/contract/schemas/fields";
import { breakdownRowSchema, seriesRowSchema, totalsSchema } from "@/lib/contract/schemas/totals";
import { rowsOf, text, whole } from "@/lib/contract/schemas/values";
import { SERIES_BUCKETS } from "@/lib/contract/totals";
import { route } from "@/lib/server/http/route";
import { breakdown, facet, summary } from "@/lib/server/reads/figures";
import { series, seriesBy } from "@/lib/server/reads/series";
import { from_rows } from "./options";

const GROUPINGS = ["leg", ...Object.keys({ ...DISPATCH_DIMENSIONS, ...ATTEMPT_DIMENSIONS }), "tag.KEY"];
const BY = `What to group by: ${GROUPINGS.map((key) => `\`${key}\``).join(", ")}.`;

export const getSummary = route({
  method: "GET",
  path: "/api/v1/summary",
  access: "read",
  summary: "Totals",
  filter: true,
  options: { from_rows },
  reply: totalsSchema,
  handle: ({ db, scope }) => summary(db, scope),
});

export const getBreakdown = route({
  method: "GET",
  path: "/api/v1/breakdown",
  access: "read",
  summary: "Totals by key",
  description: "A dispatch counts in every row that one of its attempts is in. Attempts and spend add up exactly.",
  filter: true,
  options: {
    by: name.meta({ description: BY, examples: ["leg"] }),
    limit: optional(count).describe("The most rows to return. Left out, all of them."),
    order: z.enum(["busiest", "costliest"]).default("busiest"),
    from_rows,
  },
  reply: rowsOf(breakdownRowSchema),
  handle: async ({ db, scope, options }) => ({
    rows: await breakdown(db, scope, options.by, options.limit, options.order),
  }),
});

export const getSeries = route({
  method: "GET",
  path: "/api/v1/series",
  access: "read",
  summary: "Totals over time, by each dispatch's start",
  filter: true,
  options: {
    bucket: z.enum(SERIES_BUCKETS).default("hour"),
    tz: name.default("UTC").describe("The IANA zone whose calendar is meant. A week begins on Monday."),
    fill: flag.default(false).describe("Also return empty buckets, up to 20,000. Needs `from` and `to`, and no `by`."),
    by: optional(name).describe(BY),
    from_rows,
  },
  reply: rowsOf(seriesRowSchema),
  handle: async ({ db, scope, options }) => ({
    rows: await (options.by ? seriesBy(db, scope, options, options.by) : series(db, scope, options)),
  }),
});

export const getFacet = route({
  method: "GET",
  path: "/api/v1/facet",
  access: "read",
  summary: "The busiest values of a key, with only their counts of dispatches",
  description: "For sessions, prefixes and tags it is much quicker than a breakdown.",
  filter: true,
  options: {
    by: name.meta({ description: BY, examples: ["session"] }),
    limit: wholeBetween(1, 1000).default(50),
    from_rows,
  },
  reply: rowsOf(z.object({ value: z.union([text, z.number(), z.null()]), dispatches: whole })),
  handle: async ({ db, scope, options }) => ({ rows: await facet(db, scope, options.by, options.limit) }),
});
