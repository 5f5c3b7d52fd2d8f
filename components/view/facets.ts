import { TONES } from "@/components/ledger/tones";
import { STOP_WORDS } from "@/components/ledger/words";
import { BILLINGS, REASONS, SETTLEMENTS, STOPS } from "@/lib/ledger/words";
import { type AttemptFilterKey, type DispatchFilterKey, TAG_PREFIX } from "@/lib/wire/filter";

type FacetKey = DispatchFilterKey | AttemptFilterKey;

interface Facet {
  label: string;
  /** Where the choices come from: counted by the breakdown route, a closed list, or typed. */
  values: "counted" | "typed" | readonly string[];
}

export const FACETS: Record<FacetKey, Facet> = {
  outcome: { label: "Outcome", values: "counted" },
  stop: { label: "Stop", values: "counted" },
  provider: { label: "Provider", values: "counted" },
  model: { label: "Model", values: "counted" },
  status: { label: "Status", values: "counted" },
  domain: { label: "Domain", values: "counted" },
  settlement: { label: "Settlement", values: SETTLEMENTS },
  billing: { label: "Billing", values: BILLINGS },
  reason: { label: "Reason", values: "counted" },
  purpose: { label: "Purpose", values: "counted" },
  runtime: { label: "Runtime", values: "counted" },
  session: { label: "Session", values: "counted" },
  q: { label: "Error text", values: "typed" },
};

/** The reasons of every attempt but a first: a dispatch that has one was retried. */
export const RETRY_REASONS = REASONS.filter((reason) => reason !== "initial");

export function facetOf(key: string): Facet {
  if (key.startsWith(TAG_PREFIX)) return { label: `Tag ${key.slice(TAG_PREFIX.length)}`, values: "counted" };
  return FACETS[key as FacetKey];
}

export function valueLabel(key: string, value: string): string {
  if (value === "") return "none";
  const tone = (key === "outcome" || key === "settlement") && Object.entries(TONES).find(([name]) => name === value);
  if (tone) return tone[1].label;
  const stop = key === "stop" && STOPS.find((known) => known === value);
  return stop ? STOP_WORDS[stop].label : value;
}

export function valuesLabel(key: string, values: readonly string[]): string {
  const retried = values.length === RETRY_REASONS.length && RETRY_REASONS.every((reason) => values.includes(reason));
  if (key === "reason" && retried) return "any retry";
  return values.map((value) => valueLabel(key, value)).join(" or ");
}
