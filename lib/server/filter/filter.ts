import type { SQL } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { formatInstant } from "@/lib/base/units";
import {
  ATTEMPT_FILTERS,
  type AttemptFilterKey,
  DIMENSIONS,
  DISPATCH_FILTERS,
  type DispatchFilterKey,
  type FilterInput,
  isFilterKey,
  narrowed,
  SEARCHES,
  spelled,
  TAG_PREFIX,
  TIME_FILTERS,
} from "@/lib/contract/filter";
import { readInstant } from "@/lib/contract/schemas/fields";
import { shown } from "@/lib/contract/schemas/validate";
import { masked, maskedTag } from "@/lib/core/ledger/masked";
import { storable } from "@/lib/core/ledger/secrets";

/** A checked filter. Each list means "or", and the empty string in one matches a missing value. */
export interface Filter {
  /** Epoch milliseconds, inclusive. */
  from: number | null;
  /** Epoch milliseconds, exclusive. */
  to: number | null;
  dispatch: Partial<Record<DispatchFilterKey, string[]>>;
  tags: [key: string, values: string[]][];
  /** These must all hold for one attempt. */
  attempt: Partial<Record<AttemptFilterKey, string[]>>;
}

/** Each is a parameter of a statement, some of them several times, and a statement may have 65,535. */
const MAX_VALUES = 2000;

export function parseFilter(input: FilterInput): Filter {
  if (Object.values(input).flat().length > MAX_VALUES) throw invalid("filter", `expected at most ${MAX_VALUES} values`);
  const given = new Map(Object.entries(input).map(([key, value]) => [key, checked(key, value)]));
  const pick = (keys: readonly string[]) =>
    Object.fromEntries([...given].filter(([key, values]) => keys.includes(key) && values.length > 0));
  const tags = [...given].filter(([key, values]) => key.startsWith(TAG_PREFIX) && values.length > 0);
  const filter = {
    from: timeIn("from", given.get("from")),
    to: timeIn("to", given.get("to")),
    dispatch: pick(DISPATCH_FILTERS),
    tags: tags.map(([key, values]): [string, string[]] => [key.slice(TAG_PREFIX.length), values]),
    attempt: pick(ATTEMPT_FILTERS),
  };
  if (filter.from !== null && filter.to !== null && filter.from > filter.to) throw invalid("from", "is later than to");
  return filter;
}

/** The filter as it is written, for a reply that gives a figure's filter with it. */
export function writtenFilter({ from, to, dispatch, tags, attempt }: Filter): FilterInput {
  return {
    ...(from !== null && { from: formatInstant(from) }),
    ...(to !== null && { to: formatInstant(to) }),
    ...dispatch,
    ...Object.fromEntries(tags.map(([key, values]) => [TAG_PREFIX + key, values])),
    ...attempt,
  };
}

/** The filter of a figure that counts a part of what `filter` selects. Null where `filter` rules all of it out. */
export function filterFor(filter: Filter, part: FilterInput): FilterInput | null {
  return narrowed(writtenFilter(filter), part);
}

/** The same for a row that was found under the filter, whose own values therefore narrow it. */
export function rowFilter(filter: Filter, values: Record<string, string | number | null>): FilterInput {
  const own = Object.entries(values).map(([key, value]) => [key, [String(value ?? "")]]);
  return { ...writtenFilter(filter), ...Object.fromEntries(own) };
}

function checked(key: string, value: unknown): string[] {
  if (!isFilterKey(key) || storable(key) !== key) {
    const keys = [...TIME_FILTERS, ...DISPATCH_FILTERS, ...ATTEMPT_FILTERS, `${TAG_PREFIX}KEY`];
    throw new LegworkError("invalid", `Unknown parameter ${shown(key)}. The filter's are ${keys.join(", ")}.`);
  }
  const values = [value].flat().map((item) => checkedValue(key, typeof item === "number" ? String(item) : item));
  // An empty search is no search.
  return key in SEARCHES ? values.filter(Boolean) : values;
}

function checkedValue(key: string, value: unknown): string {
  if (typeof value !== "string") throw invalid(key, `expected text or a list of texts, got ${shown(value)}`);
  if (storable(value) !== value) throw invalid(key, "cannot hold U+0000 or half a surrogate pair");
  if (value === "") return value;

  const words = DIMENSIONS[key]?.values;
  if (Array.isArray(words) && !words.includes(value))
    throw invalid(key, `expected one of ${words.join(", ")}, got ${shown(value)}`);
  if (key === "status" && !/^[1-5]\d\d$/.test(value))
    throw invalid(key, `expected an HTTP status, got ${shown(value)}`);
  if (key === "attempts" && !/^\d{1,4}$/.test(value))
    throw invalid(key, `expected a count under 10000, got ${shown(value)}`);
  // Stored text is masked, so a value finds its records under the same mask.
  if (key.startsWith(TAG_PREFIX)) return maskedTag(key.slice(TAG_PREFIX.length), value)[1];
  if (key === "move")
    return masked(value)
      .toLowerCase()
      .replace(/\s*>\s*/g, " > ");
  return key in SEARCHES ? value : spelled(key, masked(value));
}

function timeIn(key: string, values: string[] = []): number | null {
  const [value, ...others] = values;
  if (others.length > 0) throw invalid(key, "may be given only once");
  if (!value) return null;
  // An offset's unescaped "+" reaches us from a URL as a space.
  const read = readInstant(value.replace(/(:\d\d(?:\.\d+)?) (\d\d:\d\d)$/, "$1+$2"));
  if (typeof read !== "number") throw invalid(key, read.problem);
  return read;
}

function invalid(key: string, problem: string): LegworkError {
  return new LegworkError("invalid", `${key}: ${problem}.`);
}

/** What a read may see: one project, through one filter. */
export interface Scope {
  projectId: number;
  filter: Filter;
  /** The dispatches of the findings that the filter names. */
  foundIds?: readonly string[];
  /** A further condition on the dispatch, which only the rows can answer. */
  only?: SQL | undefined;
  /** Pass the rollups by. */
  fromRows?: boolean;
}
