import { z } from "zod";
import { ATTEMPT_DIMENSIONS, DISPATCH_DIMENSIONS } from "@/lib/contract/filter";
import { count, flag, name, optional } from "@/lib/contract/schemas/fields";
import { breakdownRowSchema, seriesRowSchema, totalsSchema } from "@/lib/contract/schemas/totals";
import { rowsOf } from "@/lib/contract/schemas/values";
import { SERIES_BUCKETS } from "@/lib/contract/totals";
import { route } from "@/lib/server/http/route";
import { breakdown, summary } from "@/lib/server/reads/figures";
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
  summary: "Totals by key, busiest first",
  description: "A dispatch counts in every row that one of its attempts is in. Attempts and spend add up exactly.",
  filter: true,
  options: {
    by: name.meta({ description: BY, examples: ["leg"] }),
    limit: optional(count).describe("The most rows to return. Left out, all of them."),
    from_rows,
  },
  reply: rowsOf(breakdownRowSchema),
  handle: async ({ db, scope, options }) => ({ rows: await breakdown(db, scope, options.by, options.limit) }),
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
