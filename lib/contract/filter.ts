import { undatedModel } from "@/lib/core/ledger/leg";
import {
  BILLINGS,
  DOMAINS,
  type Leg,
  OUTCOMES,
  REASONS,
  SETTLEMENTS,
  type Settlement,
  STOPS,
} from "@/lib/core/ledger/words";
import { SEQUELS } from "./names";

export interface Dimension {
  /** The field of the stored dispatch or attempt that holds it. One with none is worked out in SQL and in the rollups. */
  field?: string;
  /** The only values that it takes, or that they are whole numbers. */
  values?: readonly string[] | "number";
  /** On the screens, in the OpenAPI document, and in the command's help. */
  label: string;
  about: string;
  help: string;
}

const YES_OR_NO = ["true", "false"];

// An entry here gives a parameter of the filter, a flag of the command, a facet, and a key for breakdowns and series.
// To have the rollups answer for it, name it in a view.

export const DISPATCH_DIMENSIONS = {
  session: { field: "sessionId", label: "Session", about: "The dispatch's session id.", help: "in this session" },
  runtime: { field: "runtime", label: "Runtime", about: "The dispatch's runtime.", help: "from this runtime" },
  purpose: { field: "purpose", label: "Purpose", about: "The dispatch's purpose.", help: "with this purpose" },
  outcome: {
    field: "outcome",
    values: OUTCOMES,
    label: "Outcome",
    about: "How the dispatch ended.",
    help: "with this outcome",
  },
  stop: {
    field: "stop",
    values: STOPS,
    label: "Stop",
    about: "Why the dispatch ended without success.",
    help: "that stopped for this reason",
  },
  attempts: {
    field: "attemptCount",
    values: "number",
    label: "Attempts",
    about: "How many attempts the dispatch made.",
    help: "that made exactly this many attempts",
  },
  prefix: {
    field: "prefixDigest",
    label: "Prompt prefix",
    about: "The dispatch's prefix digest.",
    help: "with this prompt prefix digest",
  },
  rescued: {
    values: YES_OR_NO,
    label: "Rescued",
    about: "Whether the dispatch succeeded after its first attempt.",
    help: "that a retry or a fallback rescued (true), or not",
  },
  first_leg: {
    label: "First leg",
    about: "The leg of the dispatch's first attempt, as `provider/model`.",
    help: "that began on this provider/model",
  },
  last_leg: {
    label: "Last leg",
    about: "The leg of the dispatch's last attempt, as `provider/model`.",
    help: "that ended on this provider/model",
  },
} as const satisfies Record<string, Dimension>;

export const ATTEMPT_DIMENSIONS = {
  provider: {
    field: "provider",
    label: "Provider",
    about: "An attempt's provider.",
    help: "with an attempt on this provider",
  },
  model: {
    field: "legModel",
    label: "Model",
    about: "An attempt's model, in any spelling of its leg.",
    help: "with an attempt on this model",
  },
  settlement: {
    field: "settlement",
    values: SETTLEMENTS,
    label: "Settlement",
    about: "How an attempt ended.",
    help: "with an attempt that settled so",
  },
  domain: {
    field: "domain",
    values: DOMAINS,
    label: "Domain",
    about: "An attempt's failure domain.",
    help: "with a failure in this domain",
  },
  status: {
    field: "status",
    values: "number",
    label: "Status",
    about: "An attempt's HTTP status.",
    help: "with an attempt that got this HTTP status",
  },
  billing: {
    field: "billing",
    values: BILLINGS,
    label: "Billing",
    about: "An attempt's billing state.",
    help: "with an attempt in this billing state",
  },
  reason: {
    field: "reason",
    values: REASONS,
    label: "Reason",
    about: "Why an attempt was made.",
    help: "with an attempt made for this reason",
  },
  wait: {
    values: SEQUELS,
    label: "Retry-After",
    about: "What followed an attempt's Retry-After.",
    help: "with a Retry-After that was honoured, too_soon, unrecorded, moved_on or gave_up",
  },
  gap: {
    label: "Cost unknown",
    about: "Why an attempt's cost is unknown: a `cause` of `/spend`, or `cause:subject` where it has a subject.",
    help: "with an attempt whose cost is unknown for this cause",
  },
  cached: {
    values: YES_OR_NO,
    label: "Used the cache",
    about: "Whether an attempt reported tokens read from the prompt cache, or written to it.",
    help: "with an attempt that used the prompt cache (true), or not",
  },
  retried: {
    values: YES_OR_NO,
    label: "Retried",
    about: "Whether an attempt did not succeed and was followed by another.",
    help: "with an attempt that was retried (true), or not",
  },
  on_fallback: {
    values: YES_OR_NO,
    label: "On a fallback",
    about: "Whether an attempt was on another leg than its dispatch's first.",
    help: "with an attempt on another leg than the first (true), or not",
  },
} as const satisfies Record<string, Dimension>;

/** A dispatch may match several values of these, so nothing can be grouped by them. */
export const SEARCHES = {
  q: {
    label: "Error text",
    about: "Text in an attempt's error, in any case.",
    help: "with an error that holds this text",
  },
  move: {
    label: "Fell back",
    about: "A move between legs, `provider/model > provider/model`. Add ` > failed`, say, for how it last ended there.",
    help: "that fell back so: 'provider/model > provider/model'",
  },
  finding: { label: "Finding", about: "As a finding's `evidence.filter` gives it.", help: "of this finding" },
} satisfies Record<string, Dimension>;

export type DispatchFilterKey = keyof typeof DISPATCH_DIMENSIONS | "move" | "finding";
export type AttemptFilterKey = keyof typeof ATTEMPT_DIMENSIONS | "q";

/** The filter's parameters that take a list. It also has `from`, `to` and `tag.KEY`. */
export const DIMENSIONS: Record<string, Dimension> = { ...DISPATCH_DIMENSIONS, ...ATTEMPT_DIMENSIONS, ...SEARCHES };

export const TIME_FILTERS = ["from", "to"] as const;
export const DISPATCH_FILTERS = [...Object.keys(DISPATCH_DIMENSIONS), "move", "finding"] as DispatchFilterKey[];
export const ATTEMPT_FILTERS = [...Object.keys(ATTEMPT_DIMENSIONS), "q"] as AttemptFilterKey[];
export const TAG_PREFIX = "tag.";

/** A filter as it is written. A list means "or", and the empty string matches a missing value. */
export type FilterInput = Record<string, string | string[]>;

export function isFilterKey(key: string): boolean {
  const isTag = key.startsWith(TAG_PREFIX) && key.length > TAG_PREFIX.length;
  return isTag || Object.hasOwn(DIMENSIONS, key) || key === "from" || key === "to";
}

/** A leg as a value of the filter. A model's name may have slashes, so a provider's are escaped. */
export function legValue({ provider, model }: Leg): string {
  return `${provider?.replaceAll("/", "%2f") ?? ""}/${model ?? ""}`;
}

export function moveValue(from: Leg, to: Leg, ended?: Settlement): string {
  return [legValue(from), legValue(to), ...(ended ? [ended] : [])].join(" > ");
}

/** A value as it is stored. The filter takes a leg in any case, and a model with or without its date. */
export function spelled(key: string, value: string): string {
  if (key === "model") return undatedModel(value.toLowerCase());
  return ["provider", "first_leg", "last_leg"].includes(key) ? value.toLowerCase() : value;
}

/** Both filters at once, or null where no record can match both. */
export function narrowed<Values extends string | string[]>(filter: Record<string, Values>, narrower: FilterInput) {
  const entries = Object.entries(narrower).map(([key, given]): [string, string[]] => {
    // A search's values are not alternatives to each other, and the narrower one's already narrow the other's.
    const allowed = key in SEARCHES || !filter[key] ? null : [filter[key]].flat().map((value) => spelled(key, value));
    return [key, [given].flat().filter((value) => allowed?.includes(spelled(key, value)) ?? true)];
  });
  return entries.some(([, values]) => values.length === 0) ? null : { ...filter, ...Object.fromEntries(entries) };
}
