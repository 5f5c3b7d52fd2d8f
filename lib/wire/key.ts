import { z } from "zod";
import { KEY_SCOPES } from "@/lib/access/scopes";

export const keyReplySchema = z.object({
  id: z.string(),
  name: z.string(),
  scope: z.enum(KEY_SCOPES),
  last_four: z.string(),
  created_at: z.string(),
  last_used_at: z.string().nullable(),
  revoked_at: z.string().nullable(),
});
export type KeyReply = z.infer<typeof keyReplySchema>;

export const newKeyReplySchema = keyReplySchema.extend({ key: z.string() });
export type NewKeyReply = z.infer<typeof newKeyReplySchema>;
