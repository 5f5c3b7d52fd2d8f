import { z } from "zod";
import { KEY_SCOPES } from "@/lib/contract/names";
import { each, text, time, whole } from "./values";

export const tagAttributes = z
  .array(z.string().regex(/^[!-~]{1,200}$/, "expected an attribute's name, such as customer.id"))
  .max(32)
  .describe("The attributes of spans and logs that become tags, besides those that always do.");

export const projectSchema = z
  .object({
    name: text,
    retention_days: z.int().min(1).nullable().describe("Older data is deleted. Null keeps everything."),
    retention_held_until: time
      .nullable()
      .describe("After a restore, retention deletes nothing until this time. Setting `retention_days` ends the hold."),
    tag_attributes: tagAttributes,
    first_started_at: time.nullable().describe("The start of its first dispatch. Null while it has none."),
    last_started_at: time.nullable().describe("The start of its last dispatch. Null while it has none."),
    last_past_started_at: time.nullable().describe("The same, leaving out dispatches that are dated in the future."),
    first_event_at: time.nullable().describe("The time of its first event. Null while it has none."),
    last_event_at: time.nullable().describe("The time of its last event. Null while it has none."),
  })
  .meta({ id: "Project" });
export type ProjectReply = z.infer<typeof projectSchema>;

export const keyScope = z
  .enum(KEY_SCOPES)
  .meta({ id: "Scope", description: "`admin` may also do all that the other two may, in its own project." });

export const keySchema = z
  .object({
    id: text,
    name: text,
    scope: keyScope,
    last_four: text.describe("The key's last characters, to tell it from others."),
    created_at: time,
    last_used_at: time.nullable().describe("To the minute. Null if it has never been used."),
    revoked_at: time.nullable(),
  })
  .meta({ id: "Key" });
export type KeyReply = z.infer<typeof keySchema>;

export const newKeySchema = keySchema
  .extend({ key: text.describe("The key itself, which is not stored and cannot be shown again.") })
  .meta({ id: "NewKey" });
export type NewKeyReply = z.infer<typeof newKeySchema>;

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

const holdingsSchema = each(["dispatches", "events", "prices", "keys", "alerts", "policy_versions"], whole);
export type Holdings = z.infer<typeof holdingsSchema>;

const restoredKeySchema = keySchema
  .pick({ id: true, name: true, scope: true, last_four: true })
  .extend({ revoked: z.boolean().describe("It was revoked in the backup or on this server, and stays so.") })
  .meta({ id: "RestoredKey" });
export type RestoredKey = z.infer<typeof restoredKeySchema>;

export const restoredProjectSchema = z
  .object({
    name: text,
    ...holdingsSchema.shape,
    retention_days: z.int().min(1).nullable().describe("It deletes nothing for seven days after the restore."),
    key_list: z.array(restoredKeySchema),
    discards: holdingsSchema
      .nullable()
      .describe(
        "What the project here has that the backup lacks, or has in another form. Null if it is empty or absent.",
      ),
  })
  .meta({ id: "RestoredProject" });
export type RestoredProject = z.infer<typeof restoredProjectSchema>;
