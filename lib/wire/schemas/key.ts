import { z } from "zod";
import { KEY_SCOPES } from "@/lib/access/scopes";
import { text, time } from "./values";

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
