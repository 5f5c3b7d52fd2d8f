import { TONES } from "@/components/shared/ledger/tones";
import { STOP_WORDS } from "@/components/shared/ledger/words";
import { DIMENSIONS, SEARCHES, TAG_PREFIX } from "@/lib/contract/filter";
import { SEQUELS, type Sequel } from "@/lib/contract/names";
import type { Rows } from "@/lib/contract/totals";
import { STOPS } from "@/lib/core/ledger/words";
import { useApi } from "./use-api";
import { useView } from "./use-view";
import { without } from "./view";

interface Facet {
  label: string;
  /** `closed`: only the counted values can be chosen. `open`: any other may be typed too. `typed`: none is counted. */
  values: "closed" | "open" | "typed";
}

const MOST_USED = [
  "outcome",
  "stop",
  "provider",
  "model",
  "status",
  "domain",
  "settlement",
  "billing",
  "reason",
  "purpose",
  "runtime",
  "session",
  "attempts",
  "wait",
];
/** A finding is chosen on its own screen. */
export const FACET_KEYS = [...new Set([...MOST_USED, ...Object.keys(without(DIMENSIONS, "finding"))])];

export const SEQUEL_LABELS: Record<Sequel, string> = {
  honoured: "Waited long enough",
  too_soon: "Retried too soon",
  unrecorded: "Wait not recorded",
  moved_on: "Moved to another leg",
  gave_up: "Made no further attempt",
};

export function facetOf(key: string): Facet {
  if (key.startsWith(TAG_PREFIX)) return { label: `Tag ${key.slice(TAG_PREFIX.length)}`, values: "open" };
  const { label = key, values } = DIMENSIONS[key] ?? {};
  if (key in SEARCHES) return { label, values: "typed" };
  return { label, values: values && key !== "status" ? "closed" : "open" };
}

export function valueLabel(key: string, value: string): string {
  if (value === "") return "none";
  if (key === "finding") return value.split(/[/?]/)[0]?.replaceAll("_", " ") ?? value;
  if (DIMENSIONS[key]?.values?.includes("true")) return value === "true" ? "yes" : "no";
  const tone = (key === "outcome" || key === "settlement") && Object.entries(TONES).find(([name]) => name === value);
  if (tone) return tone[1].label;
  const sequel = key === "wait" && SEQUELS.find((known) => known === value);
  if (sequel) return SEQUEL_LABELS[sequel];
  const stop = key === "stop" && STOPS.find((known) => known === value);
  return stop ? STOP_WORDS[stop].label : value;
}

export function valuesLabel(key: string, values: readonly string[]): string {
  return values.map((value) => valueLabel(key, value)).join(" or ");
}

/** The busiest values of a key, counted without its own filter so that choosing one does not hide the others. */
export function useFacet(key: string, paused: boolean, keepPreviousData = true) {
  const { filter } = useView();
  const params = paused ? null : { ...without(filter, key), by: key };
  return useApi<Rows<{ value: string | number | null; dispatches: number }>>("facet", params, { keepPreviousData });
}

interface FacetValue {
  value: string;
  /** Null where it was not counted. */
  dispatches: number | null;
  chosen: boolean;
}

export function useFacetValues(key: string, paused = false) {
  const { view } = useView();
  const { values } = facetOf(key);
  const request = useFacet(key, values === "typed" || paused);

  const chosen = view.filters[key] ?? [];
  const counts = new Map(request.data?.rows.map((row) => [String(row.value ?? ""), row.dispatches]));
  const listed = new Set([...counts.keys(), ...chosen]);
  const choices = [...listed].map(
    (value): FacetValue => ({ value, dispatches: counts.get(value) ?? null, chosen: chosen.includes(value) }),
  );
  return { choices, request };
}
