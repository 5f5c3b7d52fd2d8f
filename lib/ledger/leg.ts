import type { Leg } from "./words";

const BEDROCK_PREFIX = /^((us|us-gov|eu|apac|au|ca|in|jp|global)\.)?anthropic\./i;
const DATE = /[-_@]20\d\d-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])(-v\d+(:\d+)?)?$/;
// Only OpenAI's older names are known to end in a month and day. Elsewhere four digits may be a size.
const SHORT_DATE = /^(gpt-.+)-(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$/i;

/** A model's name without its date, or the region and version that a cloud wraps around it. */
export function undatedModel(model: string): string {
  return model.replace(BEDROCK_PREFIX, "").replace(DATE, "").replace(SHORT_DATE, "$1") || model;
}

/** The leg that a provider and a spelling of a model belong to. */
export function legOf({ provider, model }: Leg): Leg {
  return { provider, model: model === null ? null : undatedModel(model) };
}

/** A key for maps of legs. */
export function legKey({ provider, model }: Leg): string {
  return JSON.stringify([provider, model]);
}
