import {
  createLoader,
  createMultiParser,
  createSerializer,
  parseAsBoolean,
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
} from "nuqs/server";
import { type FilterInput, isFilterKey, TIME_FILTERS } from "@/lib/contract/filter";
import type { BreakdownRow } from "@/lib/contract/schemas/totals";
import type { Leg } from "@/lib/core/ledger/words";
import { RANGE_NAMES, type RangeChoice } from "./range";

/** The filter without its times. An empty string matches a missing value. */
export type Filters = Record<string, string[]>;

/** The part of the URL that follows the reader from screen to screen. */
export interface View extends RangeChoice {
  project: string | null;
  live: boolean;
  filters: Filters;
}

/** The attempts behind known spend. With those that may have been billed, their list shows the same lower bound. */
export const BILLED: Filters = { billing: ["priced", "unpriced", "unreported"] };

/** How often figures refresh in live mode. */
export const LIVE_INTERVAL_MS = 5000;

const PARSERS = {
  project: parseAsString,
  range: parseAsStringLiteral(RANGE_NAMES),
  from: parseAsIsoDateTime,
  to: parseAsIsoDateTime,
  live: parseAsBoolean.withDefault(false),
};

const parseAsValues = createMultiParser({ parse: (values) => [...values], serialize: (values) => values });
const load = createLoader(PARSERS);
const serialize = createSerializer(PARSERS);

export function readView(search: URLSearchParams): View {
  const filters = Object.fromEntries(filterKeysIn(search).map((key) => [key, search.getAll(key)]));
  return { ...load(search), filters };
}

/** The query string for a view, keeping whatever in `base` is a screen's own state. */
export function writeView({ filters, ...rest }: View, base = new URLSearchParams()): string {
  // Tags make the set of keys open, so their parsers are made for each call.
  const keys = [...filterKeysIn(base), ...Object.keys(filters)];
  const serializeFilters = createSerializer(Object.fromEntries(keys.map((key) => [key, parseAsValues])));
  const values = Object.fromEntries(keys.map((key) => [key, filters[key]?.length ? filters[key] : null]));
  return serializeFilters(serialize(base, rest), values);
}

export function toggled(filters: Filters, key: string, value: string): Filters {
  const values = filters[key] ?? [];
  return { ...filters, [key]: values.includes(value) ? values.filter((other) => other !== value) : [...values, value] };
}

export function without<Value>(filters: Record<string, Value>, key: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(filters).filter(([other]) => other !== key));
}

/** A filter that the API gave with a figure. Its times are the view's own. */
export function withoutTimes({ from, to, ...filter }: FilterInput): FilterInput {
  return filter;
}

function filterKeysIn(search: URLSearchParams): string[] {
  return [...new Set(search.keys())].filter((key) => isFilterKey(key) && !TIME_FILTERS.some((time) => time === key));
}

export function legOfKey({ key }: Pick<BreakdownRow, "key">): Leg {
  return { provider: key.provider?.toString() ?? null, model: key.model?.toString() ?? null };
}

export function onLeg({ provider, model }: Leg): Filters {
  return { provider: [provider ?? ""], model: [model ?? ""] };
}
