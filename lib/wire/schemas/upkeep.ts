import { z } from "zod";
import { text, whole } from "./values";

export const deletedSessionSchema = z.object({ dispatches: whole, events: whole }).meta({ id: "DeletedSession" });
export type DeletedSession = z.infer<typeof deletedSessionSchema>;

export const rebuildSchema = z
  .object({
    groups: whole.describe("How many turns and traces were assembled again."),
    changed: whole.describe("How many dispatches were added, changed or removed."),
    next_cursor: text.nullable().describe("Pass it as `cursor` for the next batch. Null after the last."),
  })
  .meta({ id: "Rebuilt" });
export type RebuildReply = z.infer<typeof rebuildSchema>;

export const restoredProjectSchema = z
  .object({ name: text, dispatches: whole, events: whole, prices: whole, keys: whole })
  .meta({ id: "RestoredProject" });
export type RestoredProject = z.infer<typeof restoredProjectSchema>;
