import { parseAsBoolean, parseAsFloat, parseAsJson, parseAsStringLiteral, useQueryState, useQueryStates } from "nuqs";
import { createContext, use } from "react";
import { usePosted } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { P99_GROWTH, SEARCH_RUNTIMES, type SearchRuntime } from "@/lib/contract/names";
import { amountOf, PACE_KEYS } from "@/lib/contract/rate-limits";
import type { SearchReply, SearchRequest } from "@/lib/contract/schemas/search";
import type { Figures, GivenLimit, SimulateReply, SimulateRequest } from "@/lib/contract/schemas/simulate";
import type { PolicyInput } from "@/lib/core/retry";

/** Names the server's snapshot of the data, so that every policy is simulated on the same dispatches. */
export const SnapshotName = createContext<string | undefined>(undefined);

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export function newSnapshotName(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** One policy's latest answer. */
export interface PolicyResult {
  name: string;
  reply: SimulateReply;
  /** It is the one in the editor. */
  active: boolean;
}

/** The server checks a limit in full. This keeps a damaged link from breaking the screen. */
function isLimit(limit: GivenLimit | null): boolean {
  return limit !== null && Object.hasOwn(PACE_KEYS, limit.kind) && Number(amountOf(limit)) > 0;
}

const parseAsLimits = parseAsJson<GivenLimit[]>((value) => (Array.isArray(value) ? value.filter(isLimit) : null));

/** The rate limits that the user has stated, in place of those learnt for their legs. */
export function useGivenLimits() {
  return useQueryState("rate_limits", parseAsLimits.withDefault([]).withOptions({ history: "push" }));
}

export function useSimulation(policy: PolicyInput | undefined, rate_limits?: GivenLimit[]) {
  const { filter } = useView();
  const snapshot = use(SnapshotName);
  const body: SimulateRequest | null = policy ? { filter, policy, rate_limits, snapshot } : null;
  return usePosted<SimulateReply>("simulate", body);
}

export interface SearchTerms {
  p95Ms: number | null;
  p99Ms: number | null;
  spendIncrease: number | null;
  runtime: SearchRuntime | null;
}

const PARSERS = {
  search: parseAsBoolean.withDefault(false),
  p95Ms: parseAsFloat,
  p99Ms: parseAsFloat,
  spendIncrease: parseAsFloat,
  runtime: parseAsStringLiteral(SEARCH_RUNTIMES),
};

// `runtime` is taken by the filter.
const URL_KEYS = { p95Ms: "p95_ms", p99Ms: "p99_ms", spendIncrease: "spend_increase", runtime: "settings_of" };

/** The search for a better policy. `terms` is null until one has been asked for. */
export function useSearch() {
  const { filter } = useView();
  const snapshot = use(SnapshotName);
  const [{ search, ...terms }, setState] = useQueryStates(PARSERS, { urlKeys: URL_KEYS });
  const [rate_limits] = useGivenLimits();
  const body: SearchRequest = {
    filter,
    snapshot,
    limits: { p95_ms: terms.p95Ms ?? undefined, p99_ms: terms.p99Ms, spend_increase: terms.spendIncrease ?? undefined },
    rate_limits,
    runtime: terms.runtime ?? undefined,
  };
  return {
    terms: search ? terms : null,
    request: usePosted<SearchReply>("simulate/search", search ? body : null),
    start: (next: SearchTerms) => setState({ search: true, ...next }),
  };
}

/**
 * Limits that leave room to improve: half as long again as the recorded p95, three times its p99, and 5% more spend for
 * each answer. A dispatch that is rescued has to be paid for, so a flat 5% would forbid curing many failures.
 */
export function startingTerms({ duration_ms: { p95, p99 }, outcomes: { ok, failed } }: Figures): SearchTerms {
  const spendIncrease = ok === 0 ? null : Math.round((105 * (ok + failed)) / ok - 100) / 100;
  const times = (factor: number, ms: number | null) =>
    ms === null ? null : Math.max(1, Math.ceil((ms * factor) / 1000)) * 1000;
  return { p95Ms: times(1.5, p95), p99Ms: times(P99_GROWTH, p99), spendIncrease, runtime: null };
}
