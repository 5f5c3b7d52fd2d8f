import { z } from "zod";
import { text, whole } from "./values";

export const problemSchema = z
  .object({ type: text, title: text, status: whole, detail: text.describe("The cause, and the fix.") })
  .meta({
    id: "Problem",
    description: "An error reply (RFC 9457).",
    examples: [{ type: "about:blank", title: "Bad Request", status: 400, detail: "from: is later than to." }],
  });
export type Problem = z.infer<typeof problemSchema>;
