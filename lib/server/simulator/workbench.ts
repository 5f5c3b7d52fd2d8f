import { group, sum } from "d3-array";
import { recorder } from "@/lib/analysis/simulator/record/recorder";
import type { AttemptEntry } from "@/lib/analysis/simulator/record/types";
import { search } from "@/lib/analysis/simulator/search/search";
import { simulate, whatIf } from "@/lib/analysis/simulator/simulate";
import { type Sample, type Window, windowOf, withLimits } from "@/lib/analysis/simulator/window";
import type { SearchRequest } from "@/lib/contract/schemas/search";
import type { Progress, SimulateRequest, WhatIfRequest } from "@/lib/contract/schemas/simulate";
import { type Pricing, priceBook } from "@/lib/core/pricing/price-book";
import type { Columns, Page, PagedAttempt } from "./pages";

/** Fitted windows are kept, the most recently used last, while they are no more than these in all. */
const KEPT = { windows: 8, dispatches: 160_000 };

/** What the simulator's process can be asked to do. It holds the fitted windows. */
export function workbench(report: (stage: Progress["stage"], done?: number | null, total?: number | null) => void) {
  const windows = new Map<string, Window>();
  let loading = recorder();
  let loaded = 0;

  function makeRoom(): void {
    const held = () => loaded + sum([...windows.values()].map(({ model }) => model.recording.dispatches.length));
    for (const key of windows.keys()) {
      if (windows.size >= KEPT.windows || held() > KEPT.dispatches) windows.delete(key);
    }
  }

  function use(key: string): Window {
    const window = windows.get(key);
    if (!window) throw new Error("The simulator was asked about a window that it does not hold.");
    windows.delete(key);
    windows.set(key, window);
    return window;
  }

  function startLoading(): void {
    loading = recorder();
    loaded = 0;
  }

  return {
    holds: (key: string) => windows.has(key),
    startLoading,
    addPage({ text, total }: { text: string; total: number }): void {
      const page: Page = JSON.parse(text);
      const [entries, attempts] = [
        rowsIn(page.dispatches),
        group(rowsIn(page.attempts), ({ dispatchId }) => dispatchId),
      ];
      for (const entry of entries) {
        loading.add(Object.assign(entry, { attempts: attempts.get(entry.id)?.map(withUsage) ?? [] }), entry.selected);
      }
      loaded += entries.length;
      report("reading", loaded, Math.max(loaded, total));
      makeRoom();
    },
    fit({ key, pricing, sample }: { key: string; pricing: Pricing; sample: Sample | null }): void {
      report("fitting");
      const window = windowOf(loading.finish(), priceBook(pricing), sample);
      startLoading();
      window.model.fitBusiestLegs();
      windows.set(key, window);
    },
    simulate({ key, policy, seed, rate_limits }: { key: string } & SimulateRequest) {
      report("replaying");
      return simulate(withLimits(use(key), rate_limits), policy, seed);
    },
    search: ({ key, ...request }: { key: string } & SearchRequest) =>
      search(use(key), request, (tried) => report("searching", tried)),
    whatIf({ key, id, policy, seed, rate_limits }: { key: string } & WhatIfRequest) {
      const window = withLimits(use(key), rate_limits);
      const dispatch = window.dispatches.find((each) => each.id === id);
      return dispatch ? whatIf(window, dispatch, policy, seed) : null;
    },
  };
}

export type Workbench = ReturnType<typeof workbench>;

function rowsIn<Row>(columns: Columns<Row>): Row[] {
  const rows: Record<string, unknown>[] = [];
  for (const [field, values] of Object.entries<unknown[] | null>(columns)) {
    values?.forEach((value, index) => {
      rows[index] ??= {};
      rows[index][field] = value;
    });
  }
  return rows as Row[];
}

function withUsage(attempt: PagedAttempt): AttemptEntry {
  const { input, cacheRead, cacheWrite, cacheWrite1h, output, reasoning } = attempt;
  const usage = { input, cacheRead, cacheWrite, cacheWrite1h, output, reasoning };
  return Object.assign(attempt, { usage: Object.values(usage).some((count) => count !== null) ? usage : null });
}
