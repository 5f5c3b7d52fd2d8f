import { z } from "zod";
import { count, errorText, httpStatus, money, name, optional, word } from "../fields";
import { usageSchema } from "../receipt/usage";

// Only the names of these fields are known, and not all their types. One whose type is a guess is dropped if it is wrong.
const ifReadable = <Schema extends z.ZodType>(schema: Schema) => optional(schema).catch(undefined);

/** A failure's text, before it is masked and cut. */
export function failureText(value: unknown): string | undefined {
  if (value == null || value === false || value === "") return undefined;
  const message = typeof value === "object" && "message" in value ? value.message : value;
  return typeof message === "string" || Number.isSafeInteger(message) ? String(message) : "failure";
}

const failure = z.unknown().transform((value) => errorText.safeParse(failureText(value)).data);

export const requestSchema = z.object({
  stage: count,
  request: ifReadable(name),
  charge: optional(money),
  measured: optional(money),
  usage: optional(usageSchema),
  failure: failure.optional(),
  provider: ifReadable(name),
  model: ifReadable(name),
  status: ifReadable(httpStatus),
});

const stageSchema = z.object({
  stage: ifReadable(count),
  status: ifReadable(word),
  verdict: ifReadable(z.object({ reason: ifReadable(errorText) })),
});

export const resultSchema = z.object({ arm: name, stopped: ifReadable(word), stages: optional(z.array(stageSchema)) });

export type XenoRequest = z.output<typeof requestSchema>;
export type XenoResult = z.output<typeof resultSchema>;
