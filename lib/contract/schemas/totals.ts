import { z } from "zod";
import { SEQUELS } from "@/lib/contract/names";
import { BILLINGS, DOMAINS, OUTCOMES, SETTLEMENTS, STOPS } from "@/lib/core/ledger/words";
import { filterSchema } from "./filter";
import { basis, dollars, each, leg, ms, stop, text, time, whole } from "./values";

export const outcomeCounts = each(OUTCOMES, whole).meta({ id: "OutcomeCounts" });
export const settlementCounts = each(SETTLEMENTS, whole).meta({ id: "SettlementCounts" });
const stopCounts = each(STOPS, whole).partial().meta({ id: "StopCounts", description: "A stop with none is absent." });

const percentiles = each(["p50", "p95", "p99"], ms.nullable()).meta({ id: "Percentiles" });

const spend = z
  .object({
    known_usd: dollars.nullable().describe("Null where nothing is priced and something is unpriced or unreported."),
    wasted_usd: dollars.nullable().describe("The part of `known_usd` that went on attempts that did not succeed."),
    estimated_usd: dollars.nullable().describe("For what is unknown. Null where none of that has an estimate."),
    ...each(BILLINGS, whole).shape,
  })
  .meta({ id: "SpendTotals", description: "The amounts, and how many attempts are in each billing state." });

const tokens = each(["input", "cache_read", "cache_write", "output"], whole.nullable()).meta({
  id: "TokenTotals",
  description: "Null where none was reported and some attempt may have used some.",
});

export const totalsSchema = z
  .object({
    dispatches: whole,
    attempts: whole,
    rescued: whole.describe("Dispatches that succeeded, with more than one attempt."),
    outcomes: outcomeCounts,
    settlements: settlementCounts,
    stops: stopCounts,
    inferred_stops: stopCounts.describe("The part of `stops` that Legwork inferred."),
    tokens,
    spend,
    latency_ms: percentiles.describe("Over the attempts whose latency is known, refusals included."),
    answer_ms: percentiles.describe("The latency of the attempts that succeeded."),
    first_token_ms: percentiles.describe("Their time to the first token, where that is known."),
    waiting_ms: ms.nullable().describe("The sum of the recorded waits."),
    unrecorded_waits: whole.describe("Waits that were not recorded. Above 0, `waiting_ms` is a lower bound."),
    retries_hidden: whole.describe(
      "Attempts that may hide retries, and so waits. Above 0, `waiting_ms` is a lower bound.",
    ),
  })
  .meta({ id: "Totals", description: "The figures for a set of dispatches. Null always means not known." });
export type Totals = z.infer<typeof totalsSchema>;

export const rowFilter = filterSchema.describe("Selects exactly what this counts.");

const key = z
  .record(text, z.union([text, z.number(), z.null()]))
  .describe("`{provider, model}` for `by=leg`; otherwise one entry, named as the `by` was.");

export const breakdownRowSchema = z
  .object({ key, filter: rowFilter, ...totalsSchema.shape })
  .meta({ id: "BreakdownRow" });
export type BreakdownRow = z.infer<typeof breakdownRowSchema>;

export const seriesRowSchema = z
  .object({ start: time, key: key.optional(), ...totalsSchema.shape })
  .meta({ id: "SeriesRow", description: "With `by`, there is a row for each bucket and `key` that has a dispatch." });
export type SeriesRow = Omit<z.infer<typeof seriesRowSchema>, "key">;
export type KeyedSeriesRow = Required<z.infer<typeof seriesRowSchema>>;

export const domainsRowSchema = z
  .object({
    leg,
    attempts: whole.describe("Its attempts that have a failure domain."),
    domains: each(DOMAINS, whole).partial(),
    filter: rowFilter,
  })
  .meta({ id: "DomainsRow", description: "What failed on a leg." });
export type DomainsRow = z.infer<typeof domainsRowSchema>;

const reachRow = z
  .object({
    attempt: whole.describe("From 1."),
    reached: whole,
    answered: whole.describe("Dispatches that this attempt answered. Past the first, these are the rescued."),
    stopped: whole.describe("Failed or cancelled dispatches whose last attempt this was."),
  })
  .meta({ id: "ReachRow", description: "How many dispatches made an n-th attempt, and what came of it." });
export type ReachRow = z.infer<typeof reachRow>;

const legStopRow = z
  .object({ leg, stop, basis, dispatches: whole, filter: filterSchema.describe("Selects these, on either basis.") })
  .meta({ id: "LegStopRow", description: "Stops, by the leg of the dispatch's last attempt." });
export type LegStopRow = z.infer<typeof legStopRow>;

const waitRow = z
  .object({ requested_ms: ms, actual_ms: ms, too_soon: z.boolean().describe("Judged before rounding."), count: whole })
  .meta({
    id: "WaitRow",
    description: "Waits before a retry on the same leg, where the provider had asked for one, rounded to two digits.",
  });
export type WaitRow = z.infer<typeof waitRow>;

export const retriesSchema = z
  .object({
    reach: z.array(reachRow),
    stops_by_leg: z.array(legStopRow),
    waits: each(SEQUELS, whole)
      .extend({ rows: z.array(waitRow) })
      .describe("What followed each attempt that carried a Retry-After. The counts add up to all such attempts."),
  })
  .meta({ id: "Retries" });
export type RetriesReply = z.infer<typeof retriesSchema>;
