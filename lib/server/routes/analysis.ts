import { z } from "zod";
import { FINDING_RULES } from "@/lib/contract/names";
import { flag, name, wholeBetween } from "@/lib/contract/schemas/fields";
import { findingsSchema } from "@/lib/contract/schemas/finding";
import { fallbackRowSchema, spendChangeSchema, spendSchema } from "@/lib/contract/schemas/spend";
import { domainsRowSchema, retriesSchema } from "@/lib/contract/schemas/totals";
import { rowsOf, text } from "@/lib/contract/schemas/values";
import { withProgress } from "@/lib/server/http/progress";
import { route } from "@/lib/server/http/route";
import { type FindingsOptions, findings } from "@/lib/server/reads/findings";
import { domains, fallbacks } from "@/lib/server/reads/legs";
import { retries } from "@/lib/server/reads/retries";
import { spend } from "@/lib/server/reads/spend";
import { spendChange } from "@/lib/server/reads/spend-change";
import { MOST_DISPATCHES } from "@/lib/server/reads/suspects";
import { from_rows } from "./options";

export const getFindings = route({
  method: "GET",
  path: "/api/v1/findings",
  access: "read",
  summary: "What is going wrong, what it costs, and the fix",
  description: "docs/findings.md lists the rules.",
  filter: true,
  options: {
    rule: z.array(z.enum(FINDING_RULES)).optional().describe("Only these rules."),
    newest: wholeBetween(1, MOST_DISPATCHES).optional().describe("Judge only this many of the newest dispatches."),
    progress: flag
      .default(false)
      .describe(
        "Reply in NDJSON: a line `{ progress: { rule, done, total } }` for each rule, then the reply or a problem.",
      ),
  },
  reply: findingsSchema,
  async handle({ db, scope, options, request: { signal } }) {
    const find = (onProgress?: FindingsOptions["onProgress"]) =>
      findings(db, scope, { ...options, signal, onProgress });
    return options.progress ? withProgress(find) : find();
  },
});

export const getDomains = route({
  method: "GET",
  path: "/api/v1/domains",
  access: "read",
  summary: "Each leg's attempts by failure domain, the most failures first",
  filter: true,
  options: { from_rows },
  reply: rowsOf(domainsRowSchema),
  handle: async ({ db, scope }) => ({ rows: await domains(db, scope) }),
});

export const getFallbacks = route({
  method: "GET",
  path: "/api/v1/fallbacks",
  access: "read",
  summary: "Moves from one leg to another, and how they ended",
  filter: true,
  options: { from_rows },
  reply: rowsOf(fallbackRowSchema),
  handle: async ({ db, scope }) => ({ rows: await fallbacks(db, scope) }),
});

export const getRetries = route({
  method: "GET",
  path: "/api/v1/retries",
  access: "read",
  summary: "How many dispatches reach each attempt, stops by leg, and requested against actual waits",
  filter: true,
  options: { from_rows },
  reply: retriesSchema,
  handle: ({ db, scope }) => retries(db, scope),
});

export const getSpend = route({
  method: "GET",
  path: "/api/v1/spend",
  access: "read",
  summary: "What retries and fallbacks cost, why spend is unknown, and what the cache saved",
  filter: true,
  options: { from_rows },
  reply: spendSchema,
  handle: ({ db, scope }) => spend(db, scope),
});

export const getSpendChange = route({
  method: "GET",
  path: "/api/v1/spend/change",
  access: "read",
  summary: "Why spend changed, between two ranges or two values of a tag",
  description:
    "The filter selects the later side. With no other side given, the period of the same length before it is taken, and `from` is by default a week before `to`.",
  filter: true,
  options: {
    before_from: text.optional().describe("The earlier side's `from`."),
    before_to: text.optional().describe("The earlier side's `to`."),
    tag: name.optional().describe("A tag's key. Its two values are compared, by default in the same range."),
    before: text.optional().describe("The tag's value on the earlier side."),
    after: text.optional().describe("Its value on the later side."),
    from_rows,
  },
  reply: spendChangeSchema,
  handle: ({ db, scope, options }) => spendChange(db, scope, options),
});
