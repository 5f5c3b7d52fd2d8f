import { z } from "zod";
import { SEQUELS } from "../retries";
import { basis, each, leg, ms, stop, whole } from "./values";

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
  .object({ leg, stop, basis, dispatches: whole })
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
